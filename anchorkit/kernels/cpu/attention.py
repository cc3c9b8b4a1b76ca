"""Attention on the CPU. Sentences are short, so the backward pass computes the softmax again."""

from typing import Any

from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.calls import machine, rows
from anchorkit.kernels.packing import Packed


def forward(query: Tensor, key_value: Tensor, *layout: Any) -> tuple[Tensor, None]:
    output = query.new_empty(query.shape)
    _cpu.attend(
        machine(), sentences(query.shape[1], *layout), rows(query), rows(key_value), rows(output)
    )
    return output, None


def backward(
    gradient: Tensor, query: Tensor, key_value: Tensor, output: Tensor, log_sums: None, *layout: Any
) -> tuple[Tensor, Tensor]:
    gradients = query.new_empty(query.shape), key_value.new_empty(key_value.shape)
    matrices = map(rows, (query, key_value, gradient, *gradients))
    _cpu.attend_backward(machine(), sentences(query.shape[1], *layout), *matrices)
    return gradients


def sentences(heads: int, queries: Packed, keys: Packed, causal: bool) -> tuple[Any, ...]:
    return queries.offsets.numpy(), keys.offsets.numpy(), heads, causal
