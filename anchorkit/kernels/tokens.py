"""Makes token tensors, and checks a caller's before native code sees them."""

from itertools import chain

import numpy as np
import torch
from torch import Tensor

from anchorkit.errors import InputError
from anchorkit.symbols import PAD


def checked_lengths(tokens: Tensor, vocab_size: int) -> np.ndarray:
    """Each row's length. It takes one transfer from the device."""
    if not isinstance(tokens, Tensor) or tokens.dtype != torch.int64 or tokens.dim() != 2:
        raise InputError("Tokens must be an int64 tensor of shape [batch, time].")
    ids = tokens.cpu().numpy()
    if ids.view(np.uint64).max(initial=0) >= vocab_size:  # Negative ids are huge as unsigned.
        raise InputError(f"Token ids must be 0 to {vocab_size - 1}.")
    real = ids != PAD
    if (real[:, 1:] > real[:, :-1]).any():
        raise InputError(
            f"Padding (id {PAD}) must come after a row's tokens, not before or among them."
        )
    return real.sum(1, dtype=np.int64)


def unpadded(tokens: Tensor) -> list[list[int]]:
    lengths = (tokens != PAD).sum(1).tolist()
    return [row[:length] for row, length in zip(tokens.tolist(), lengths, strict=True)]


def padded(rows: list[list[int]], width: int | None = None) -> Tensor:
    """int64 [len(rows), width], by default as wide as the longest row."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    width = lengths.max(initial=0) if width is None else width
    ids = np.full((len(rows), width), PAD, np.int64)
    ids[np.arange(width) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(ids)


def trim(tokens: Tensor) -> Tensor:
    """Cut off the last positions, which hold only padding."""
    return tokens[..., : int((tokens != PAD).flatten(0, -2).any(0).sum())]
