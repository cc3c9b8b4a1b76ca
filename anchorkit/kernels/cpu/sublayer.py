"""A sublayer on the CPU, in one native call each way."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from anchorkit import _cpu
from anchorkit.kernels.cpu.attention import sentences
from anchorkit.kernels.cpu.calls import machine, rows


def forward(
    settings: Any, precision: torch.dtype, x: Tensor, key_value: Tensor | None, *parameters: Tensor
) -> tuple[Tensor, Tensor]:
    """The output, and what the backward pass needs."""
    (tokens, width), projected, attends = x.shape, parameters[2].shape[0], bool(settings[0])
    output = x.new_empty(x.shape)
    saved = x.new_empty((tokens, width + projected + attends * width), dtype=precision)
    _cpu.sublayer(machine(), _job(settings, key_value, parameters, saved), rows(x), output)
    return output, saved


def backward(
    settings: Any, gradient: Tensor, saved: Tensor, *inputs: Tensor
) -> Sequence[Tensor | None]:
    x, key_value, *parameters = inputs
    for_x, *for_parameters = (t.new_empty(t.shape) for t in (x, *parameters))
    for_keys = None if key_value is None else key_value.new_empty(key_value.shape)
    job = _job(settings, key_value, parameters, saved)
    _cpu.sublayer_backward(machine(), job, rows(x), rows(gradient), for_x, for_keys, for_parameters)
    return [for_x, for_keys, *for_parameters]


def _job(settings: Any, key_value: Tensor | None, parameters: Any, saved: Tensor) -> Any:
    attend, rate, seed = settings
    layout = attend and sentences(attend.heads, attend.queries, attend.keys, attend.causal)
    key_value = None if key_value is None else rows(key_value)
    return [p.contiguous() for p in parameters], layout, key_value, rate, seed, saved
