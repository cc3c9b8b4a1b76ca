"""A linear layer on the CPU. Factors are cast as they are packed, so no bf16 copy is ever kept."""

import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import machine, rows


def forward(x: Tensor, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> Tensor:
    outputs = weight.shape[0]
    output = x.new_empty((x.shape[0], _padded(outputs)), dtype=dtype)
    _cpu.linear(machine(), rows(x), rows(weight), bias.contiguous(), output)
    return _cut(output, outputs)


def backward(gradient: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    outputs, inputs = weight.shape
    for_x = x.new_empty((x.shape[0], _padded(inputs)))
    for_weight, for_bias = weight.new_empty((outputs, _padded(inputs))), weight.new_empty(outputs)
    _cpu.linear_backward(
        machine(), rows(gradient), rows(x), rows(weight), for_x, for_weight, for_bias
    )
    return _cut(for_x, inputs), _cut(for_weight, inputs), for_bias


def _padded(columns: int) -> int:
    return columns + -columns % _cpu.COLUMN_UNIT


def _cut(matrix: Tensor, columns: int) -> Tensor:
    return matrix[:, :columns] if columns % _cpu.COLUMN_UNIT else matrix
