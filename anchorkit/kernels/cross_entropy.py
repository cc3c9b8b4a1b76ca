"""The output layer and its label-smoothed loss."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from anchorkit.kernels.dispatch import native_backend
from anchorkit.kernels.linear import linear
from anchorkit.symbols import PAD


def output_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> Tensor:
    """The summed loss of `hidden @ weight.T + bias`, over the labels that aren't PAD."""
    logits = linear(hidden, weight, bias)
    backend = native_backend("cross_entropy", logits)
    if backend is None:
        return _reference_loss(logits, labels, smoothing)
    return NativeCrossEntropy.apply(backend, logits, labels, smoothing)


class NativeCrossEntropy(torch.autograd.Function):
    """The gradient overwrites the logits, so there is only ever one tensor of their size."""

    @staticmethod
    def forward(
        ctx: Any, backend: ModuleType, logits: Tensor, labels: Tensor, smoothing: float
    ) -> Tensor:
        with torch.cuda.device_of(logits):  # Triton launches on the current device.
            losses, log_sums = backend.forward(logits, labels, smoothing)
        ctx.backend, ctx.smoothing = backend, smoothing
        ctx.save_for_backward(logits, labels, log_sums)
        return losses.sum()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        logits, labels, log_sums = ctx.saved_tensors
        ctx.backend.backward(logits, labels, log_sums, scale, ctx.smoothing)
        torch.autograd.graph.increment_version(logits)  # So that a second backward is an error.
        return None, logits, None, None


def reference_output_loss(
    hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor, smoothing: float
) -> Tensor:
    return _reference_loss(torch.nn.functional.linear(hidden, weight, bias), labels, smoothing)


def _reference_loss(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    return torch.nn.functional.cross_entropy(
        logits.float(), labels, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )
