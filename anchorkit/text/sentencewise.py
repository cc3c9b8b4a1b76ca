"""Takes lines to a network's ids and back, a sentence at a time, whatever runs the network."""

from collections.abc import Callable, Iterable
from itertools import islice

from anchorkit.text.frames import Frame, framed_sentences
from anchorkit.text.segments import fit, rejoin
from anchorkit.text.verbatim import Verbatim
from anchorkit.text.vocabulary import Vocabulary

Step = Callable[[list[list[int]]], list[list[int]]]  # One row of ids for each row.


class Sentencewise:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._verbatim = Verbatim(vocabulary)
        self._lacks_curly_apostrophe = "’".encode() not in vocabulary.spellings

    def translate(self, lines: list[str], longest: int, anchor: Step, search: Step) -> list[str]:
        """No row that `anchor` gets has more than `longest` ids."""
        frames = [framed_sentences(line) for line in lines]
        cores = [frame.core for line in frames for frame in line]
        return reframed(frames, self.translate_cores(cores, longest, anchor, search))

    def translate_cores(
        self, cores: list[str], longest: int, anchor: Step, search: Step
    ) -> list[str]:
        parts = [list(fit(self.respelt(core), self.vocabulary, longest)) for core in cores]
        sources = anchor([ids for sentence in parts for ids in sentence])
        texts = iter(self.mended(sources, map(self.vocabulary.decode, search(sources)), search))
        return [rejoin(list(islice(texts, len(sentence)))) for sentence in parts]

    def respelt(self, text: str) -> str:
        return text.replace("’", "'") if self._lacks_curly_apostrophe else text

    def mended(self, sources: list[list[int]], drafts: Iterable[str], search: Step) -> list[str]:
        """Where a number or an address was lost, translate the rest alone and put it back."""
        verbatim, texts = self._verbatim, list(drafts)
        again = [n for n, text in enumerate(texts) if not verbatim.survived(sources[n], text)]
        outputs = search([verbatim.without(sources[n]) for n in again])
        for n, output in zip(again, outputs, strict=True):
            texts[n] = self.vocabulary.decode(verbatim.put_back(sources[n], output))
        return texts


def reframed(frames: list[list[Frame]], translations: Iterable[str]) -> list[str]:
    """Each line's translation, from that of each of its frames' cores."""
    remaining = iter(translations)
    return [rejoin([frame.around(next(remaining)) for frame in line]) for line in frames]
