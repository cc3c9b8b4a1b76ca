"""A bilingual dictionary, as its file gives it."""

from dataclasses import dataclass, field


@dataclass
class Dictionary:
    source: str  # Language codes.
    target: str
    pairs: list[tuple[str, str]]  # A word or phrase, and one translation; in NFC, in file order.
    skipped: list[tuple[str, str]] = field(default_factory=list)  # FILE:LINE, and the reason.

    def inverse(self) -> "Dictionary":
        return Dictionary(self.target, self.source, [(b, a) for a, b in self.pairs])
