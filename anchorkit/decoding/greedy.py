"""Batched greedy decoding."""

from torch import Tensor

from anchorkit.decoding.decoder import Decoder
from anchorkit.decoding.request import Request


class GreedyDecoder(Decoder):
    """Takes the likeliest token at each step. Ties go to the lowest id."""

    def _search(self, request: Request) -> Tensor:
        return self.engine.greedy(request)
