"""What a format's reader is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from anchorkit.dictionary.languages import same_language
from anchorkit.errors import InputError


class Entry(NamedTuple):
    """Every gloss translates every word. Both may still hold notes and lists of senses."""

    line: int
    words: Sequence[str]
    glosses: Sequence[str]

    def turned(self) -> "Entry":
        return Entry(self.line, self.glosses, self.words)


class Skip(NamedTuple):
    line: int
    reason: str


Records = Iterator[Entry | Skip]


@dataclass(frozen=True)
class Request:
    """A file, and the languages that the user says it has."""

    path: str
    source: str
    target: str

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}:{line}: {message}")

    def is_turned(self, line: int, first: str | None, second: str | None) -> bool:
        """Whether a file that goes from `first` to `second` (None if unsaid) runs backwards."""
        for turned, (source, target) in enumerate(
            [(self.source, self.target), (self.target, self.source)]
        ):
            if same_language(first or source, source) and same_language(second or target, target):
                return bool(turned)
        raise self.error(
            line,
            f"this dictionary goes from {first or 'one language'} to {second or 'another'}, but "
            f"was given as {self.source}-{self.target}. Check the language codes and the file.",
        )
