"""Attention within each sentence of a packed batch."""

from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from anchorkit.kernels.dispatch import native_backend
from anchorkit.kernels.packing import Packed


def attention(
    query: Tensor, key_value: Tensor, queries: Packed, keys: Packed, causal: bool = False
) -> Tensor:
    """query [Q, heads, size] and key_value [K, 2, heads, size] give [Q, heads, size].

    Filler gives zeros.
    """
    backend = native_backend("attention", query)
    if backend is None:
        return reference_attention(query, key_value, queries, keys, causal)
    return NativeAttention.apply(backend, query, key_value, queries, keys, causal)


class NativeAttention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, backend: ModuleType, query: Tensor, key_value: Tensor, *layout: Any
    ) -> Tensor:
        with torch.cuda.device_of(query):  # Triton launches on the current device.
            output, log_sums = backend.forward(query, key_value, *layout)
        ctx.backend, ctx.layout = backend, layout
        ctx.save_for_backward(query, key_value, output, log_sums)
        return output

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        gradients = ctx.backend.backward(gradient.contiguous(), *ctx.saved_tensors, *ctx.layout)
        return None, *gradients, None, None, None


def reference_attention(
    query: Tensor, key_value: Tensor, queries: Packed, keys: Packed, causal: bool = False
) -> Tensor:
    padded_query = _pad(query, queries).transpose(1, 2)  # [batch + 1, heads, time, size]
    key, value = _pad(key_value, keys).permute(2, 0, 3, 1, 4)
    key_positions = torch.arange(key.shape[2], device=key.device)
    visible = key_positions < keys.offsets.diff().clamp(min=1)[:, None, None, None]
    mixed = torch.nn.functional.scaled_dot_product_attention(
        padded_query, key, value, attn_mask=None if causal else visible, is_causal=causal
    )
    real = queries.sentences < len(queries.offsets) - 2
    return mixed[queries.sentences, :, queries.positions] * real[:, None, None]


def _pad(rows: Tensor, packed: Packed) -> Tensor:
    shape = (len(packed.offsets) - 1, int(packed.positions.max()) + 1, *rows.shape[1:])
    return rows.new_zeros(shape).index_put((packed.sentences, packed.positions), rows)
