"""Takes lines to a network's ids and back, a sentence at a time, whatever runs the network."""

from collections.abc import Callable
from itertools import islice

from anchorkit.text.frames import framed_sentences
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
        cores = [self.respelt(frame.core) for line in frames for frame in line]
        parts = [list(fit(core, self.vocabulary, longest)) for core in cores]
        texts = iter(self._texts(anchor([ids for sentence in parts for ids in sentence]), search))
        done = (rejoin(list(islice(texts, len(sentence)))) for sentence in parts)
        return [rejoin([frame.around(next(done)) for frame in line]) for line in frames]

    def respelt(self, text: str) -> str:
        return text.replace("’", "'") if self._lacks_curly_apostrophe else text

    def _texts(self, sources: list[list[int]], search: Step) -> list[str]:
        vocabulary, verbatim = self.vocabulary, self._verbatim
        texts = list(map(vocabulary.decode, search(sources)))

        # Where a number or an address was lost, translate the rest alone and put it back.
        again = [n for n, text in enumerate(texts) if not verbatim.survived(sources[n], text)]
        outputs = search([verbatim.without(sources[n]) for n in again])
        for n, output in zip(again, outputs, strict=True):
            texts[n] = vocabulary.decode(verbatim.put_back(sources[n], output))
        return texts
