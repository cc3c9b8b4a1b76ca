"""Runs lines of text through the network: segment, anchor, batch by length, decode, rejoin."""

from collections.abc import Iterator
from itertools import islice

from anchorkit.decoding.beam import BeamDecoder
from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.kernels.anchor import Anchorer
from anchorkit.kernels.devices import choose_device, fast_precision
from anchorkit.kernels.tokens import padded, unpadded
from anchorkit.model.folder import Network, Route
from anchorkit.text.frames import framed_sentences
from anchorkit.text.segments import fit, rejoin
from anchorkit.text.verbatim import Verbatim

# The most sentences and source tokens in a batch. Beams count as sentences.
_BATCH = {"cpu": (256, 4096), "cuda": (4096, 131_072)}


class TextDecoder:
    def __init__(
        self,
        network: Network,
        lexicons: dict[str, Lexicon],
        greedy: GreedyDecoder,
        anchorers: dict[str, Anchorer] | None = None,
    ) -> None:
        self.network, self.lexicons, self.greedy = network, lexicons, greedy
        self._beam: BeamDecoder | None = None
        self.anchorers = anchorers or {}  # By target language, each built when first needed.
        self._verbatim = Verbatim(network.vocabulary)
        self._lacks_curly_apostrophe = "’".encode() not in network.vocabulary.spellings

    @classmethod
    def frozen(
        cls, network: Network, lexicons: dict[str, Lexicon], device: str, precision: str
    ) -> "TextDecoder":
        model = network.model.to(choose_device(device))
        if precision == "auto":
            precision = "fp32" if model.device.type == "cpu" else fast_precision(model.device)
        return cls(network, lexicons, GreedyDecoder(model, precision, live=False))

    def translate(self, lines: list[str], to: str, beam: int) -> list[str]:
        frames = [framed_sentences(line) for line in lines]
        cores = [frame.core for line in frames for frame in line]
        done = iter(self._translate_sentences(cores, to, beam))
        return [rejoin([frame.around(next(done)) for frame in line]) for line in frames]

    def _translate_sentences(self, texts: list[str], to: str, beam: int) -> list[str]:
        vocabulary, route = self.network.vocabulary, self.network.routes[to]
        if self._lacks_curly_apostrophe:
            texts = [text.replace("’", "'") for text in texts]
        parts = [list(fit(text, vocabulary, route.longest)) for text in texts]
        sources = self._anchor([ids for sentence in parts for ids in sentence], to)
        texts = list(map(vocabulary.decode, self._decode(sources, route, beam)))

        # Where a number or an address was lost, translate the rest alone and put it back.
        verbatim = self._verbatim
        again = [n for n, text in enumerate(texts) if not verbatim.survived(sources[n], text)]
        outputs = self._decode([verbatim.without(sources[n]) for n in again], route, beam)
        for n, output in zip(again, outputs, strict=True):
            texts[n] = vocabulary.decode(verbatim.put_back(sources[n], output))

        remaining = iter(texts)
        return [rejoin(list(islice(remaining, len(sentence)))) for sentence in parts]

    def _anchor(self, sources: list[list[int]], to: str) -> list[list[int]]:
        if to not in self.anchorers:
            self.anchorers[to] = Anchorer(self.lexicons[to], self.network.vocabulary)
        return unpadded(self.anchorers[to](padded(sources)))

    def _decode(self, sources: list[list[int]], route: Route, beam: int) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _ in sources]
        languages = route.source_language, route.target_language
        for batch in self._batches(sources, beam):
            source = padded([sources[n] for n in batch])
            output = self._decoder(beam).decode(source, *languages, min_length=1)
            for n, ids in zip(batch, unpadded(output), strict=True):
                outputs[n] = ids
        return outputs

    def _decoder(self, beam: int) -> GreedyDecoder | BeamDecoder:
        if beam == 1:
            return self.greedy
        if self._beam is None or self._beam.beam != beam:
            greedy = self.greedy
            self._beam = BeamDecoder(
                greedy.model, beam, precision=greedy.precision, live=greedy.live
            )
        return self._beam

    def _batches(self, sources: list[list[int]], beam: int) -> Iterator[list[int]]:
        rows, tokens = _BATCH[self.network.model.device.type]
        order = sorted((n for n, ids in enumerate(sources) if ids), key=lambda n: -len(sources[n]))
        start = 0
        while start < len(order):
            size = max(1, min(rows, tokens // len(sources[order[start]])) // beam)
            yield order[start : start + size]
            start += size
