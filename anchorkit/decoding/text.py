"""Runs lines of text through the network: segment, anchor, batch by length, decode, rejoin."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from anchorkit.decoding.beam import BeamDecoder
from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.decoding.scoring import score
from anchorkit.decoding.terms import Draft
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.terms import NO_TERMS, Terms
from anchorkit.kernels.anchor import Anchorer
from anchorkit.kernels.devices import choose_device, fast_precision
from anchorkit.kernels.tokens import padded, unpadded
from anchorkit.model.config import ModelConfig
from anchorkit.model.network import Network, Route
from anchorkit.text.segments import halves, rejoin
from anchorkit.text.sentencewise import Sentencewise, Step, reframed

# The most sentences and source tokens in a batch. Beams count as sentences.
_BATCH = {"cpu": (256, 4096), "cuda": (4096, 131_072)}
_LIVE_ROWS = 4  # In scoring, about so many of a sentence's translations differ at a time.
_TOKEN_BONUS = 0.7  # Every token costs probability, which alone would favour dropping words.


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
        self._text = Sentencewise(network.vocabulary)

    @classmethod
    def frozen(
        cls, network: Network, lexicons: dict[str, Lexicon], device: str, precision: str
    ) -> "TextDecoder":
        model = network.model.to(choose_device(device))
        if precision == "auto":
            precision = "fp32" if model.device.type == "cpu" else fast_precision(model.device)
        return cls(network, lexicons, GreedyDecoder(model, precision, live=False))

    def translate(self, lines: list[str], to: str, beam: int, terms: Terms = NO_TERMS) -> list[str]:
        frames = [terms.frames(line) for line in lines]
        cores = [frame.core for line in frames for frame in line]
        route = self.network.routes[to]
        anchor, search = partial(self._anchor, to=to), partial(self._decode, route=route, beam=beam)
        special = self._translate_terms(list(filter(terms.find, cores)), to, search, terms)
        others = [core for core in cores if core not in special]
        plain = iter(self._text.translate_cores(others, route.longest, anchor, search))
        return reframed(frames, (special[c] if c in special else next(plain) for c in cores))

    def score(
        self, sentences: list[str], translations: list[list[str]], to: str
    ) -> list[np.ndarray]:
        """The log-probability of each sentence's translations, and a little for their length.

        It is 0 for all those of a sentence that is longer than the network can be trusted with.
        """
        vocabulary, route = self.network.vocabulary, self.network.routes[to]
        sources = [vocabulary.encode(self._text.respelt(text)) for text in sentences]
        targets = [
            [vocabulary.encode(self._text.respelt(text)) for text in own] for own in translations
        ]
        sources = self._anchor([ids if len(ids) <= route.longest else [] for ids in sources], to)
        for n, own in enumerate(targets):
            if len(own) == 1 or max(map(len, [sources[n], *own])) > ModelConfig.max_length:
                sources[n] = []
        scores = [np.zeros(len(own)) for own in targets]
        on_gpu = self.network.model.device.type == "cuda"  # It reserves room for every translation.
        width = max(map(len, targets), default=1) if on_gpu else _LIVE_ROWS
        for batch in self._batches(sources, width):
            sizes, rows = [len(targets[n]) for n in batch], [t for n in batch for t in targets[n]]
            source = padded([sources[n] for n in batch])
            owners = np.arange(len(batch)).repeat(sizes)
            languages = route.source_language, route.target_language
            found = score(self.greedy, source, padded(rows), owners, languages)
            found += _TOKEN_BONUS * np.array([len(ids) for ids in rows])
            for n, own_scores in zip(batch, np.split(found, np.cumsum(sizes)), strict=False):
                scores[n] = own_scores
        return scores

    def _translate_terms(
        self, texts: list[str], to: str, search: Step, terms: Terms
    ) -> dict[str, str]:
        """The translation of each of these sentences, which have terms."""
        if not texts:
            return {}
        vocabulary, route = self.network.vocabulary, self.network.routes[to]
        parts: dict[str, list[Draft]] = {}
        for text in texts:
            spans = [match[:2] for match in terms.find(text)]
            parts[text] = [
                Draft(part, terms.find(part), vocabulary, self.lexicons[to])
                for part, _ in halves(self._text.respelt(text), vocabulary, route.longest, spans)
            ]
        drafts = [draft for sentence in parts.values() for draft in sentence]
        anchored = iter(self._anchor([ids for draft in drafts for ids in draft.rest], to))
        for draft in drafts:
            draft.rest = list(islice(anchored, len(draft.rest)))
        while drafts := [draft for draft in drafts if draft.translation is None]:
            outputs = map(vocabulary.decode, search([draft.source() for draft in drafts]))
            # Before mending, which would leave a term's wrong translation standing beside it.
            tried = zip(drafts, outputs, strict=True)
            good = [(draft, text) for draft, text in tried if draft.kept_in(text) is not None]
            mended = self._text.mended([d.source() for d, _ in good], [t for _, t in good], search)
            for (draft, _), text in zip(good, mended, strict=True):
                draft.finish(text)
        return {text: rejoin([d.translation or "" for d in own]) for text, own in parts.items()}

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
