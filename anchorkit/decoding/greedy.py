"""Batched greedy decoding."""

import threading

import torch
from torch import Tensor

from anchorkit.decoding.engine import make_engine
from anchorkit.decoding.request import make_request
from anchorkit.model.transformer import Transformer


class GreedyDecoder:
    """Decodes with the model's weights as they are at each call. Dropout never applies.

    `live=False` promises that the weights won't change, and saves looking at them again.
    """

    def __init__(
        self, model: Transformer, precision: str = "fp32", backend: str = "auto", live: bool = True
    ) -> None:
        self.model = model
        self.engine = make_engine(model, precision, backend, live)
        self._lock = threading.Lock()  # Engines keep their buffers between calls.

    @torch.no_grad()
    def decode(
        self,
        source: Tensor,
        source_language: int = 0,
        target_language: int = 1,
        min_length: int = 0,
        max_length: int | Tensor | None = None,
    ) -> Tensor:
        """Translate int64 [batch, time] into int64 [batch, longest output].

        `max_length` is one number or one a sentence; by default it follows each source's length.
        """
        request = make_request(
            self.model, source, source_language, target_language, min_length, max_length
        )
        if not request.limits.any():
            return request.source[:, :0]
        with self._lock:
            return self.engine.greedy(request)
