"""Text in, text out."""

import threading
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from anchorkit.errors import InputError
from anchorkit.model.folder import ModelFolder
from anchorkit.text.lines import PathLike, windows

if TYPE_CHECKING:
    from anchorkit.decoding.text import TextDecoder
    from anchorkit.statistical.translation.system import Scored


class Translator:
    """Translates both ways between a model's two languages. Threads may share it."""

    def __init__(self, folder: ModelFolder, decoder: "TextDecoder | None" = None) -> None:
        self.folder = folder
        self._decoder = decoder
        self._lock = threading.Lock()

    @classmethod
    def load(cls, path: PathLike, device: str = "auto", precision: str = "auto") -> "Translator":
        """By default on a GPU in bf16 if there is one, and otherwise on the CPU in fp32."""
        folder = ModelFolder.load(Path(path))
        if folder.network is None:
            return cls(folder)
        from anchorkit.decoding.text import TextDecoder

        return cls(folder, TextDecoder.frozen(folder.network, folder.lexicons, device, precision))

    @property
    def languages(self) -> list[str]:
        return list(self.folder.lexicons)

    def translate(self, lines: Iterable[str], to: str, beam: int = 1) -> list[str]:
        """One translation for each line. A blank line stays blank."""
        self._check(lines, to, beam)
        system, translations = self.folder.statistical, []
        for window in _windows(lines):
            if self._decoder:
                with self._lock:
                    translations += self._decoder.translate(window, to, beam)
            elif system:
                translations += system.translate(window, to, beam)
            else:
                translations += map(self.folder.lexicons[to].anchor, window)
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
        return [
            best for window in _windows(lines) for best in system.n_best(window, to, count, beam)
        ]

    def _check(self, lines: Iterable[str], to: str, beam: int) -> None:
        if to not in self.languages:
            raise InputError(f"The model translates to {' and '.join(self.languages)}, not {to!r}.")
        if isinstance(lines, str):
            raise InputError("Give translate a list of lines, not one string.")
        if beam < 1:
            raise InputError("The beam must be at least 1.")


def _windows(lines: Iterable[str]) -> Iterator[list[str]]:
    return windows(unicodedata.normalize("NFC", line) for line in lines)
