"""A linear layer on the CPU. Factors are cast as they are packed, so no bf16 copy is ever kept."""

import numpy as np
import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import array, machine, rows


def forward(x: Tensor, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> Tensor:
    return _multiply(rows(x), rows(weight), dtype, dtype, bias=array(bias.contiguous()))


def backward(gradient: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    incoming, dtype, for_bias = rows(gradient), gradient.dtype, weight.new_empty(len(weight))
    for_x = _multiply(incoming, rows(weight).T, dtype, x.dtype)
    for_weight = _multiply(incoming.T, rows(x).T, dtype, weight.dtype, sums=array(for_bias))
    return for_x, for_weight, for_bias


def _multiply(
    left: np.ndarray,
    right: np.ndarray,
    precision: torch.dtype,
    dtype: torch.dtype,
    bias: np.ndarray | None = None,
    sums: np.ndarray | None = None,
) -> Tensor:
    """`left @ right.T + bias`. `sums` gets the sum of each row of `left`."""
    padding = -len(right) % _cpu.COLUMN_UNIT
    output = torch.empty(len(left), len(right) + padding, dtype=dtype, device="cpu")
    _cpu.multiply(machine(), precision == torch.bfloat16, left, right, bias, array(output), sums)
    return output[:, :-padding] if padding else output
