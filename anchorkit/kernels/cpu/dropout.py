"""Dropout on the CPU. The mask follows from a seed, and is never stored."""

import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import machine, rows


def forward(x: Tensor, residual: Tensor | None, rate: float, seed: int) -> Tensor:
    dtype = x.dtype if residual is None else torch.promote_types(x.dtype, residual.dtype)
    output = x.new_empty(x.shape, dtype=dtype)
    base = None if residual is None else rows(residual)
    _cpu.dropout(machine(), rows(x), base, rate, seed, rows(output))
    return output


def backward(gradient: Tensor, dtype: torch.dtype, rate: float, seed: int) -> Tensor:
    output = gradient.new_empty(gradient.shape, dtype=dtype)
    _cpu.dropout(machine(), rows(gradient), None, rate, seed, rows(output))
    return output
