"""A bilingual dictionary, as its file gives it."""

from dataclasses import dataclass, field

from anchorkit.errors import InputError


@dataclass
class Dictionary:
    source: str  # Language codes.
    target: str
    pairs: list[tuple[str, str]]  # A word or phrase, and one translation; in NFC, in file order.
    skipped: list[tuple[str, str]] = field(default_factory=list)  # FILE:LINE, and the reason.

    def inverse(self) -> "Dictionary":
        return Dictionary(self.target, self.source, [(b, a) for a, b in self.pairs])

    def merged(self, other: "Dictionary") -> "Dictionary":
        """This dictionary's pairs and then the other's new ones, turned round if need be."""
        languages = (self.source, self.target)
        turned = other if (other.source, other.target) == languages else other.inverse()
        if (turned.source, turned.target) != languages:
            raise InputError(
                f"Can't merge a {other.source}-{other.target} dictionary with a "
                f"{self.source}-{self.target} one. Give dictionaries for one pair of languages."
            )
        pairs = list(dict.fromkeys(self.pairs + turned.pairs))
        return Dictionary(*languages, pairs, self.skipped + other.skipped)
