"""Text in and text out for an exported folder, on CTranslate2 and without torch."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from anchorkit.errors import InputError
from anchorkit.export import description
from anchorkit.export.network import import_ctranslate2
from anchorkit.text.lines import PathLike, windows
from anchorkit.text.sentencewise import Sentencewise

_BATCH_TOKENS = 4096


class ExportedTranslator:
    """Translates in the one direction of a folder that `export` wrote. Threads may share it.

    `options` go to `ctranslate2.Translator`, as in `device="cuda"` or `intra_threads=2`.
    """

    def __init__(self, path: PathLike, **options: Any) -> None:
        self._described, self._anchor = description.load(Path(path))
        self.source, self.target = self._described.source, self._described.target
        self._vocabulary = self._anchor.vocabulary
        self._ids = {piece: n for n, piece in enumerate(self._vocabulary.pieces)}
        self._text = Sentencewise(self._vocabulary)
        try:
            self.engine = import_ctranslate2().Translator(str(path), **options)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{path}: CTranslate2 can't load it ({error}).") from None

    def translate(self, lines: Iterable[str], beam: int = 1) -> list[str]:
        """One translation for each line. A blank line stays blank."""
        if isinstance(lines, str):
            raise InputError("Give translate a list of lines, not one string.")
        if beam < 1:
            raise InputError("The beam must be at least 1.")
        search, translations = partial(self._search, beam=beam), []
        for window in windows(unicodedata.normalize("NFC", line) for line in lines):
            translations += self._text.translate(
                window, self._described.longest, lambda rows: list(map(self._anchor, rows)), search
            )
        return translations

    def encode(self, sentence: str) -> list[str]:
        """One sentence's anchored tokens, as `engine` takes them."""
        ids = self._vocabulary.encode(self._text.respelt(unicodedata.normalize("NFC", sentence)))
        return self._tokens(self._anchor(ids))

    def decode(self, tokens: Sequence[str]) -> str:
        """The text of tokens that `engine` gave."""
        return self._vocabulary.decode([self._ids[token] for token in tokens])

    def _tokens(self, ids: list[int]) -> list[str]:
        return [self._vocabulary.pieces[n] for n in ids]

    def _search(self, sources: list[list[int]], beam: int) -> list[list[int]]:
        by_limit = defaultdict(list)  # CTranslate2 takes one limit for a whole call.
        for n, ids in enumerate(sources):
            by_limit[self._described.limit(len(ids))].append(n)
        pending: dict[int, Any] = {}
        for limit, rows in by_limit.items():
            results = self.engine.translate_batch(
                [self._tokens(sources[n]) for n in rows],
                max_batch_size=_BATCH_TOKENS // beam or 1,
                batch_type="tokens",
                asynchronous=True,  # So that several workers can take a call each.
                beam_size=beam,
                max_decoding_length=limit,
            )
            pending.update(zip(rows, results, strict=True))
        outputs = (pending[n].result().hypotheses[0] for n in range(len(sources)))
        return [[self._ids[token] for token in output] for output in outputs]
