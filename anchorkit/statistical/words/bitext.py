"""Sentence pairs as word ids."""

from typing import NamedTuple

import numpy as np

from anchorkit.errors import InputError

MAX_PIECE = 1000  # A pair costs time and memory as the product of its lengths.


class Sentences(NamedTuple):
    """Sentence n is `tokens[offsets[n] : offsets[n + 1]]`. Ids start at 0, and none is special."""

    tokens: np.ndarray
    offsets: np.ndarray


def checked(text: tuple[np.ndarray, np.ndarray], name: str) -> Sentences:
    """The same text, in the types that native code takes."""
    tokens, offsets = map(np.asarray, text)
    if any(a.ndim != 1 or (a.size and a.dtype.kind not in "iu") for a in (tokens, offsets)):
        raise InputError(f"Give the {name}'s tokens and offsets as flat arrays of integers.")
    if tokens.size and not 0 <= tokens.min() <= tokens.max() < 2**31 - 1:
        raise InputError(f"The {name} has an id out of range. Number its words from 0.")
    offsets = np.ascontiguousarray(offsets, np.int64)
    if not offsets.size or offsets[0] or offsets[-1] != tokens.size or (np.diff(offsets) < 0).any():
        raise InputError(f"The {name}'s offsets must rise from 0 to the number of its tokens.")
    return Sentences(np.ascontiguousarray(tokens, np.int32), offsets)


def in_pieces(source: Sentences, target: Sentences) -> tuple[Sentences, Sentences]:
    """Cut both sides of each very long pair into the same number of even pieces."""
    longer = np.maximum(np.diff(source.offsets), np.diff(target.offsets))
    pieces = -(-longer // MAX_PIECE)
    pair = np.repeat(np.arange(len(pieces)), pieces)
    rank = np.arange(len(pair)) - (np.cumsum(pieces) - pieces)[pair]

    def cut(text: Sentences) -> Sentences:
        starts = text.offsets[pair] + np.diff(text.offsets)[pair] * rank // pieces[pair]
        return Sentences(text.tokens, np.append(starts, len(text.tokens)))

    return cut(source), cut(target)
