"""What a search needs from a backend, and the one place that chooses a backend."""

from typing import Protocol

from torch import Tensor

from anchorkit.decoding.request import Request
from anchorkit.errors import InputError
from anchorkit.kernels.dispatch import triton_runs_on
from anchorkit.model.transformer import Transformer


class Steps(Protocol):
    """The cached decoder step, for searches that choose their own tokens."""

    def advance(self, parents: Tensor, tokens: Tensor, top: int) -> tuple[Tensor, Tensor]:
        """Extend row `parents[i]` of the last call by `tokens[i]`. Rows may repeat or be left out.

        In the first call, parents are sentences and tokens are the start symbol. Returns the
        log-probabilities and the ids of each row's `top` next tokens, [rows, top], best first.
        Banned ids (those below END, and END before min_length) have no probability.
        """


class Engine(Protocol):
    def greedy(self, request: Request) -> Tensor:
        """int64 [batch, longest output], for a batch of at least one sentence."""

    def steps(self, request: Request, beams: int) -> Steps:
        """Encode the sources, for up to `beams` rows a sentence and `max(limits) + 1` calls."""


def make_engine(model: Transformer, precision: str, backend: str, live: bool) -> Engine:
    if backend == "auto":
        native = "gpu" if triton_runs_on(model.device) else "reference"
        backend = "cpu" if model.device.type == "cpu" else native
    if backend == "gpu":
        from anchorkit.decoding.gpu.engine import GpuEngine

        return GpuEngine(model, precision, live)
    if backend == "cpu":
        from anchorkit.decoding.cpu import CpuEngine

        return CpuEngine(model, precision, live)
    if backend == "reference":
        from anchorkit.decoding.reference import ReferenceEngine

        return ReferenceEngine(model, precision)
    raise InputError(f"There is no backend {backend!r}. Choose from auto, cpu, gpu, reference.")
