"""Turns two sets of vectors so that given pairs of them meet."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def procrustes(
    source: Tensor, target: Tensor, pairs: Tensor, words: int | None = None
) -> tuple[Tensor, Tensor]:
    """The first `words` of both sets in one space. `pairs` is [2, pairs]: a row of each set.

    After the best rotation, each dimension is weighed by how well the pairs agree in it (Artetxe
    et al. 2018). Vectors from small texts have many dimensions that are only noise.
    """
    left, agreement, right = torch.linalg.svd(source[pairs[0]].T @ target[pairs[1]])
    weights = agreement.sqrt()
    return (
        normalize(source[:words] @ (left * weights)),
        normalize(target[:words] @ (right.T * weights)),
    )
