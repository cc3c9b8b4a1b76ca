"""Vectors for pieces or words, from which occur near which."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from anchorkit.symbols import PAD

_CONTEXT_SMOOTHING = 0.75  # Keeps rare contexts from dominating, as in word2vec.


def ppmi_embeddings(
    batches: Iterable[Tensor],
    vocab_size: int,
    width: int,
    window: Sequence[float] = (1, 1, 1),
    shift: float = 0,
    spare: int = 0,
) -> Tensor:
    """Factorise positive pointwise mutual information. Rows have length 1, or 0 for unseen pieces.

    The batches are padded [sentences, time]. `window` weighs a neighbour at each distance, `shift`
    is added to the information, and `spare` extra dimensions make the factorisation more exact.
    """
    both_ways = _neighbours(list(batches), vocab_size, window)
    (rows, columns), counts = both_ways.indices(), both_ways.values()
    totals = counts.new_zeros(vocab_size).index_add_(0, rows, counts)
    contexts = totals**_CONTEXT_SMOOTHING
    information = (counts * contexts.sum() / (totals[rows] * contexts[columns])).log() + shift
    positive = information > 0
    matrix = _sparse(both_ways.indices()[:, positive], information[positive], vocab_size)

    vectors, strengths, _ = torch.svd_lowrank(matrix, q=min(width + spare, vocab_size), niter=2)
    vectors, strengths = vectors[:, :width], strengths[:width]
    vectors = torch.nn.functional.pad(vectors * strengths.sqrt(), (0, width - len(strengths)))
    # A random rotation spreads the strongest directions over all dimensions.
    rotation = torch.linalg.qr(torch.randn(width, width, device=vectors.device)).Q
    return torch.nn.functional.normalize(vectors @ rotation) * (totals > 0)[:, None]


def _neighbours(batches: list[Tensor], size: int, window: Sequence[float]) -> Tensor:
    """Sparse and symmetric: the weighted count of each pair of ids."""
    found, weights = [], []
    for distance, weight in enumerate(window, 1):
        sides = ((batch[:, :-distance], batch[:, distance:]) for batch in batches)
        pairs = [(left * size + right)[(left != PAD) & (right != PAD)] for left, right in sides]
        keys, counts = torch.cat(pairs).unique(return_counts=True)
        found.append(torch.stack([keys // size, keys % size]))
        weights.append(counts.float() * weight)
    one_way = _sparse(torch.cat(found, 1), torch.cat(weights), size)
    ends = one_way.indices()
    return _sparse(torch.cat([ends, ends.flip(0)], 1), one_way.values().repeat(2), size)


def _sparse(indices: Tensor, values: Tensor, size: int) -> Tensor:
    with torch.sparse.check_sparse_tensor_invariants():
        return torch.sparse_coo_tensor(indices, values, (size, size)).coalesce()
