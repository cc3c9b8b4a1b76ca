"""Runs lines of text through the network: segment, anchor, batch by length, decode, rejoin."""

from collections.abc import Iterator
from itertools import islice

from anchorkit.decoding.beam import BeamDecoder
from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.kernels.anchor import Anchorer
from anchorkit.kernels.devices import choose_device, fast_precision
from anchorkit.kernels.tokens import padded
from anchorkit.model.folder import Network
from anchorkit.text.segments import rejoin, segments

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

    @classmethod
    def frozen(
        cls, network: Network, lexicons: dict[str, Lexicon], device: str, precision: str
    ) -> "TextDecoder":
        model = network.model.to(choose_device(device))
        if precision == "auto":
            precision = "fp32" if model.device.type == "cpu" else fast_precision(model.device)
        return cls(network, lexicons, GreedyDecoder(model, precision, live=False))

    def translate(self, lines: list[str], to: str, beam: int) -> list[str]:
        vocabulary, route = self.network.vocabulary, self.network.routes[to]
        if to not in self.anchorers:
            self.anchorers[to] = Anchorer(self.lexicons[to], vocabulary)
        parts = [segments(line, vocabulary, route.longest) for line in lines]
        sources = [ids for line in parts for ids in line]
        texts, decoder = [""] * len(sources), self._decoder(beam)
        for batch in self._batches(sources, beam):
            anchored = self.anchorers[to](padded([sources[n] for n in batch]))
            output = decoder.decode(anchored, route.source_language, route.target_language, 1)
            for n, ids in zip(batch, output.tolist(), strict=True):
                texts[n] = vocabulary.decode(ids)
        remaining = iter(texts)
        return [rejoin(list(islice(remaining, len(line)))) for line in parts]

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
        sentences, tokens = _BATCH[self.network.model.device.type]
        order = sorted(range(len(sources)), key=lambda n: -len(sources[n]))
        start = 0
        while start < len(order):
            size = max(1, min(sentences, tokens // len(sources[order[start]])) // beam)
            yield order[start : start + size]
            start += size
