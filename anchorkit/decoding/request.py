"""Checks what a caller asks of a decoder, once, before any engine sees it."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from anchorkit.errors import InputError
from anchorkit.model.transformer import Transformer


@dataclass(frozen=True)
class Request:
    source: Tensor  # int64 [batch, longest], on the model's device, padded on the right
    lengths: np.ndarray  # int64 [batch]
    limits: np.ndarray  # int64 [batch], the most tokens that each sentence may yield
    source_language: int
    target_language: int
    min_length: int  # END is banned until this many tokens are out. The limits still hold.

    def rows(self, rows: slice) -> "Request":
        return replace(
            self, source=self.source[rows], lengths=self.lengths[rows], limits=self.limits[rows]
        )


def make_request(
    model: Transformer,
    source: Tensor,
    source_language: int,
    target_language: int,
    min_length: int,
    max_length: int | Tensor | None,
) -> Request:
    config = model.config
    lengths = model.checked_lengths(source, source_language, target_language)

    if max_length is None:
        limits = (lengths * config.length_ratio).astype(np.int64) + config.length_margin
        limits = limits.clip(min_length, config.max_length)
    else:
        given = torch.as_tensor(max_length).cpu()
        if given.is_floating_point() or given.shape not in ((), lengths.shape):
            raise InputError("max_length must be one integer, or one for each sentence.")
        limits = np.full_like(lengths, given.numpy())
    if not all(0 <= n <= config.max_length for n in (min_length, *_extremes(limits))):
        raise InputError(f"min_length and max_length must be 0 to {config.max_length}.")
    if isinstance(max_length, int) and min_length > max_length:
        raise InputError(f"min_length ({min_length}) is above max_length ({max_length}).")

    source = source[:, : lengths.max(initial=0)].to(model.device)
    return Request(source, lengths, limits, source_language, target_language, min_length)


def _extremes(values: np.ndarray) -> tuple[int, int]:
    return values.min(initial=0), values.max(initial=0)
