"""Text in, text out."""

import sys
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from anchorkit.dictionary.corrections import Corrections, Glossaries
from anchorkit.errors import InputError
from anchorkit.model.folder import ModelFolder
from anchorkit.text.lines import PathLike, windows

if TYPE_CHECKING:
    from anchorkit.decoding.text import TextDecoder
    from anchorkit.statistical.translation.system import Scored


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Translator:
    """Translates both ways between a model's two languages. Threads may share it."""

    def __init__(self, folder: ModelFolder, decoder: "TextDecoder | None" = None) -> None:
        self.folder = folder
        self._decoder = decoder
        self._lock = threading.Lock()
        self.terms = cache(Corrections(folder.lexicons).into)  # The user's, by target language.

    @classmethod
    def load(cls, path: PathLike, device: str = "auto", precision: str = "auto") -> "Translator":
        """By default on a GPU in bf16 if there is one, and otherwise on the CPU in fp32."""
        folder = ModelFolder.load(Path(path))
        if folder.network is None:
            return cls(folder)
        from anchorkit.decoding.text import TextDecoder

        return cls(folder, TextDecoder.frozen(folder.network, folder.lexicons, device, precision))

    def corrected(
        self,
        dictionaries: Glossaries | None = None,
        required: Glossaries | None = None,
        say: Callable[[str], None] = to_stderr,
    ) -> "Translator":
        """The same model with these entries and required terms, in place of any that it had.

        Both map "fr-en" or "en-fr" to a file, to `{word: translation}`, or to a list of those.
        `say` is told how many entries take effect. docs/corrections.md has the rules.
        """
        known = self.folder.lexicons, self.folder.pairs
        other = copy(self)
        other.terms = cache(Corrections.read(dictionaries or {}, required or {}, *known, say).into)
        return other

    @property
    def languages(self) -> list[str]:
        return list(self.folder.lexicons)

    def translate(self, lines: Iterable[str], to: str, beam: int = 1) -> list[str]:
        """One translation for each line. A blank line stays blank."""
        self._check(lines, to, beam)
        system, terms, translations = self.folder.statistical, self.terms(to), []
        for window in _windows(lines):
            if self._decoder:
                with self._lock:
                    translations += self._decoder.translate(window, to, beam, terms)
            elif system:
                translations += system.translate(window, to, beam, terms)
            else:
                translations += map(terms.word_by_word, window)
        return translations

    def n_best(
        self, lines: Iterable[str], to: str, count: int, beam: int = 1
    ) -> list[list["Scored"]]:
        """Up to `count` different translations of each line, best first, each with its score."""
        self._check(lines, to, beam)
        if count < 1:
            raise InputError("Ask for at least 1 translation of each line.")
        if (system := self.folder.statistical) is None:
            raise InputError("Only a model of --method statistical can list its n best.")
        terms = self.terms(to)
        return [best for w in _windows(lines) for best in system.n_best(w, to, count, beam, terms)]

    def _check(self, lines: Iterable[str], to: str, beam: int) -> None:
        if to not in self.languages:
            raise InputError(f"The model translates to {' and '.join(self.languages)}, not {to!r}.")
        if isinstance(lines, str):
            raise InputError("Give translate a list of lines, not one string.")
        if beam < 1:
            raise InputError("The beam must be at least 1.")


def _windows(lines: Iterable[str]) -> Iterator[list[str]]:
    return windows(unicodedata.normalize("NFC", line) for line in lines)
