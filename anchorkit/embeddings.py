"""Initial embeddings, from which pieces occur near which."""

from collections.abc import Iterable

import torch
from torch import Tensor

from anchorkit.symbols import PAD

WINDOW = 3
_CONTEXT_SMOOTHING = 0.75  # Keeps rare contexts from dominating, as in word2vec.


def ppmi_embeddings(batches: Iterable[Tensor], vocab_size: int, width: int) -> Tensor:
    """Factorise positive pointwise mutual information. Rows have length 1, or 0 for unseen pieces.

    The batches are padded [sentences, time].
    """
    pairs = []
    for batch in batches:
        for distance in range(1, WINDOW + 1):
            left, right = batch[:, :-distance], batch[:, distance:]
            pairs.append((left * vocab_size + right)[right != PAD])
    keys, counts = torch.cat(pairs).unique(return_counts=True)
    ends = torch.stack([keys // vocab_size, keys % vocab_size])
    both_ways = _sparse(torch.cat([ends, ends.flip(0)], 1), counts.repeat(2).float(), vocab_size)

    (rows, columns), counts = both_ways.indices(), both_ways.values()
    totals = counts.new_zeros(vocab_size).index_add_(0, rows, counts)
    contexts = totals**_CONTEXT_SMOOTHING
    information = (counts * contexts.sum() / (totals[rows] * contexts[columns])).log()
    positive = information > 0
    matrix = _sparse(both_ways.indices()[:, positive], information[positive], vocab_size)

    vectors, strengths, _ = torch.svd_lowrank(matrix, q=min(width, vocab_size), niter=2)
    vectors = torch.nn.functional.pad(vectors * strengths.sqrt(), (0, width - len(strengths)))
    # A random rotation spreads the strongest directions over all dimensions.
    rotation = torch.linalg.qr(torch.randn(width, width, device=vectors.device)).Q
    return torch.nn.functional.normalize(vectors @ rotation) * (totals > 0)[:, None]


def _sparse(indices: Tensor, values: Tensor, size: int) -> Tensor:
    with torch.sparse.check_sparse_tensor_invariants():
        return torch.sparse_coo_tensor(indices, values, (size, size)).coalesce()
