"""A stored corpus as the network sees it: anchored or plain, under its own language tag."""

import math

import torch
from torch import Tensor

from anchorkit.kernels.anchor import Anchorer, DeviceCorpus
from anchorkit.kernels.dropout import new_seed
from anchorkit.kernels.noise import Noise

_ANCHOR_GROWTH = 1.25  # Room for anchors that take more pieces than the words that they replace.


class Text:
    def __init__(
        self, language: int, corpus: DeviceCorpus, anchorer: Anchorer, device: torch.device
    ) -> None:
        self.language, self.corpus, self.anchorer, self.device = language, corpus, anchorer, device
        self.width = math.ceil(corpus.longest * _ANCHOR_GROWTH) + 8
        self.mean_length = len(corpus.tokens) / len(corpus) + 1  # With its end symbol.
        self._order = corpus.offsets[:0]

    def draw(self, tokens: int) -> Tensor:
        """The numbers of the next sentences, about `tokens` in all. Each pass is shuffled anew."""
        count = max(1, round(tokens / self.mean_length))
        while len(self._order) < count:
            shuffled = torch.randperm(len(self.corpus), device=self._order.device)
            self._order = torch.cat([self._order, shuffled])
        sentences, self._order = self._order[:count], self._order[count:]
        return sentences

    def batch(self, sentences: Tensor, noise: Noise | None = None) -> Tensor:
        seed = new_seed() if noise else 0
        return self.anchorer.batch(self.corpus, sentences, self.width, noise, seed).to(self.device)
