"""The label-smoothed loss on the CPU."""

import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import machine


def forward(logits: Tensor, labels: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    losses, log_sums = logits.new_empty((2, len(logits)), dtype=torch.float32)
    _cpu.cross_entropy(machine(), logits, labels.contiguous().numpy(), smoothing, losses, log_sums)
    return losses, log_sums


def backward(
    logits: Tensor, labels: Tensor, log_sums: Tensor, scale: Tensor, smoothing: float
) -> None:
    """Overwrites the logits with their gradient."""
    ids = labels.contiguous().numpy()
    _cpu.cross_entropy_backward(machine(), ids, smoothing, log_sums, float(scale), logits)
