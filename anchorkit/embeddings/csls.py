"""Nearest neighbours by cross-domain similarity local scaling (Conneau et al. 2018).

CSLS is twice the cosine of two words, less each one's mean cosine with its nearest words in the
other language. That keeps a word that is near everything from being everything's translation.
All vectors here have length 1.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

NEIGHBOURS = 10
_BLOCK_SCORES = 1 << 22  # Held at once, so that memory doesn't grow with the square of the words.


def crowding(vectors: Tensor, others: Tensor) -> Tensor:
    """Each vector's mean cosine with the nearest of the others."""
    count = min(NEIGHBOURS, len(others))
    return torch.cat([block.topk(count).values.mean(1) for block in _cosines(vectors, others)])


def nearest(
    source: Tensor, target: Tensor, count: int, rows: list[int] | None = None
) -> tuple[Tensor, Tensor]:
    """The scores and rows, both [rows, count], of the best targets for some or all source rows."""
    queries = source if rows is None else source[rows]
    penalty, count = crowding(target, source), min(count, len(target))
    best = [(2 * block - penalty).topk(count) for block in _cosines(queries, target)]
    scores, found = map(torch.cat, zip(*best, strict=True))
    return scores - crowding(queries, target)[:, None], found


def _cosines(vectors: Tensor, others: Tensor) -> Iterator[Tensor]:
    for block in vectors.split(max(1, _BLOCK_SCORES // len(others))):
        yield block @ others.T
