"""Finds pairs of words from two sets of vectors alone, after VecMap (Artetxe et al. 2018).

From a rough guess it takes turns: map the vectors by the pairs, then pair each word with its
nearest. Vectors are commonest word first, and pairs are [2, pairs]: a row of each set.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from anchorkit.embeddings.csls import crowding, nearest
from anchorkit.embeddings.procrustes import procrustes


class Stage(NamedTuple):
    words: int  # The commonest of each language.
    groups: int  # A word chooses within a random group, which shakes the map out of bad optima.
    rounds: int
    rank_penalty: float  # A word and its translation tend to be about as common.


_SEARCH = (Stage(1000, 16, 96, 0.12), Stage(2000, 10, 32, 0.06))
_FINISH = (Stage(2000, 8, 64, 0.06), Stage(3000, 4, 24, 0.06), Stage(3000, 1, 4, 0.06))
_ATTEMPTS = 2  # From each start.
_GUESSED_WORDS, _JUDGED_WORDS = 500, 1000
_ROUNDS_PER_CROWDING = 8  # It changes slowly, and costs more than a round.
_MIN_GROUP = 10


def self_learn(source: Tensor, target: Tensor, identical: Tensor, seed: int) -> Tensor:
    """`identical` pairs the strings that both languages have, if any. Every round keeps them."""
    generator = torch.Generator().manual_seed(seed)

    def improve(pairs: Tensor, stages: tuple[Stage, ...]) -> Tensor:
        for stage in stages:
            pairs = _run(stage, source, target, pairs, identical, generator)
        return pairs

    def fit(pairs: Tensor) -> float:
        return float(nearest(*procrustes(source, target, pairs, _JUDGED_WORDS), 1)[0].mean())

    starts = [torch.cat([_guess(source, target), identical], 1), identical]
    attempts = (improve(start, _SEARCH) for start in starts * _ATTEMPTS if start.numel())
    return improve(max(attempts, key=fit), _FINISH)


def _guess(source: Tensor, target: Tensor) -> Tensor:
    """Pair words whose sorted similarities to their own language's words look alike."""
    words = min(_GUESSED_WORDS, len(source), len(target))
    profiles = []
    for vectors in (source, target):
        basis, strengths, _ = torch.linalg.svd(vectors[:words], full_matrices=False)
        profile = normalize(((basis * strengths) @ basis.T).sort().values)
        profiles.append(normalize(profile - profile.mean(0)))
    _, found = nearest(profiles[0], profiles[1], 1)
    return torch.stack([torch.arange(words), found[:, 0]])


def _run(
    stage: Stage,
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    identical: Tensor,
    generator: torch.Generator,
) -> Tensor:
    words = min(stage.words, len(source), len(target))
    groups = max(1, min(stage.groups, words // _MIN_GROUP))
    words -= words % groups
    rank = stage.rank_penalty * log_ranks(words)
    for step in range(stage.rounds):
        x, y = procrustes(source, target, pairs, words)
        if step % _ROUNDS_PER_CROWDING == 0:
            x_crowding, y_crowding = crowding(x, y), crowding(y, x)
        rows, columns = (torch.randperm(words, generator=generator).view(groups, -1) for _ in "xy")
        scores = 2 * x[rows] @ y[columns].mT  # [groups, rows, columns]
        scores -= x_crowding[rows][:, :, None]
        scores -= y_crowding[columns][:, None]
        scores -= (rank[rows][:, :, None] - rank[columns][:, None]).abs_()
        forwards = torch.stack([rows, columns.gather(1, scores.max(2).indices)])
        backwards = torch.stack([rows.gather(1, scores.max(1).indices), columns])
        pairs = torch.cat([forwards.flatten(1), backwards.flatten(1), identical], 1)
    return pairs


def log_ranks(words: int) -> Tensor:
    """How rare each word is. The order of the first ten or so says little."""
    return (torch.arange(words) + 10).log()
