"""The check that stands between a caller's token tensor and native code."""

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
    if ids.min(initial=0) < 0 or ids.max(initial=0) >= vocab_size:
        raise InputError(f"Token ids must be 0 to {vocab_size - 1}.")
    real = ids != PAD
    if (real[:, 1:] > real[:, :-1]).any():
        raise InputError(
            f"Padding (id {PAD}) must come after a row's tokens, not before or among them."
        )
    return real.sum(1, dtype=np.int64)
