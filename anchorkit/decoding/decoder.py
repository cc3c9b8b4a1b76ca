"""What every search shares: its engine, and how it is called."""

import threading
from abc import ABC, abstractmethod

import torch
from torch import Tensor

from anchorkit.decoding.engine import make_engine
from anchorkit.decoding.request import Request, make_request
from anchorkit.model.transformer import Transformer


class Decoder(ABC):
    """Decodes with the model's weights as they are at each call. Dropout never applies.

    `live=False` promises that the weights won't change, and saves looking at them again.
    """

    def __init__(
        self, model: Transformer, precision: str = "fp32", backend: str = "auto", live: bool = True
    ) -> None:
        self.model, self.precision, self.live = model, precision, live
        self.engine = make_engine(model, precision, backend, live)
        self.lock = threading.Lock()  # Engines keep their buffers between calls.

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
        with self.lock:
            return self._search(request)

    @abstractmethod
    def _search(self, request: Request) -> Tensor:
        """The output for a request in which some sentence may yield a token."""


def drops_rows(position: int, device: torch.device) -> bool:
    """Whether to drop finished rows after this step. On a GPU that means waiting for the device."""
    return device.type == "cpu" or position % 4 == 3
