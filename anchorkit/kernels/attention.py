"""Attention within each sentence of a packed batch."""

import torch
from torch import Tensor

from anchorkit.kernels.packing import Packed


def attention(
    query: Tensor, key_value: Tensor, queries: Packed, keys: Packed, causal: bool = False
) -> Tensor:
    """query [Q, heads, size] and key_value [K, 2, heads, size] give [Q, heads, size].

    Filler gives zeros.
    """
    return reference_attention(query, key_value, queries, keys, causal)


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
