"""Which of a folder's systems translates into one language."""

from dataclasses import dataclass

from anchorkit.errors import InputError

SYSTEMS = {
    "statistical": "the statistical system alone",
    "rescored": "the statistical system, with the network choosing among its best translations",
    "network": "the network alone",
}


@dataclass(frozen=True)
class Choice:
    system: str
    weight: float  # Of the network's score in rescoring, where the statistical system's has 1.
    reason: str = ""  # A sentence for people to read.

    def __post_init__(self) -> None:
        check_system(self.system)
        if not 0 <= self.weight <= 100:
            raise InputError("the network's weight must be from 0 to 100")

    def __str__(self) -> str:
        return f"It translates with {SYSTEMS[self.system]}. {self.reason}".strip()


def check_system(name: str) -> None:
    if name not in SYSTEMS:
        raise InputError(f"There is no system {name!r}. Choose from {', '.join(SYSTEMS)}.")
