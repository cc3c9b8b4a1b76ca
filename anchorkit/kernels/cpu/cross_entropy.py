"""The label-smoothed loss on the CPU."""

import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import array, machine


def forward(logits: Tensor, labels: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    losses, log_sums = torch.empty(2, len(logits), dtype=torch.float32, device="cpu")
    ids = labels.contiguous().numpy()
    _cpu.cross_entropy(machine(), array(logits), ids, smoothing, array(losses), array(log_sums))
    return losses, log_sums


def backward(
    logits: Tensor, labels: Tensor, log_sums: Tensor, scale: Tensor, smoothing: float
) -> None:
    """Overwrites the logits with their gradient."""
    ids = labels.contiguous().numpy()
    _cpu.cross_entropy_backward(
        machine(), array(logits), ids, smoothing, array(log_sums), float(scale)
    )
