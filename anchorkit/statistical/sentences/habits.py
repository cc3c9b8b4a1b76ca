"""How a translation treats sentences: their lengths, and how often it joins or drops them.

Each figure starts from a general value and moves to what the document's own alignment shows.
"""

from dataclasses import dataclass

import numpy as np

from anchorkit import _statistical
from anchorkit.statistical.sentences.document import Document

LONGEST_RUN = _statistical.LONGEST_RUN
_RUNS = range(1, LONGEST_RUN + 1)
SKIPS = 2
SHAPES = np.array(
    [(1, 0), (0, 1), *((a, b) for a in _RUNS for b in _RUNS if a + b <= LONGEST_RUN + 1)], np.int32
)
_KINDS = np.minimum(np.arange(len(SHAPES)), SKIPS)  # Two kinds of skip, and beads.

FIRST_SPREAD, MIN_SPREAD = 0.6, 0.2  # See `spread` in problem.h.
MAX_SURPRISE = 4  # Very long sentences are commoner than a Laplace density says.
JOIN_ODDS = 0.15  # Each further sentence makes a bead so much rarer.
FIRST_KINDS = np.array([[0.5, 0.05, 0.45], [0.05, 0.5, 0.45], [0.015, 0.015, 0.97]])  # By the last.
FIRST_WEIGHT = 20  # The general values count as so many beads.


@dataclass(frozen=True)
class Path:
    """Step n has the shape `SHAPES[shapes[n]]`, and leads from `points[n]` to `points[n + 1]`."""

    shapes: np.ndarray
    probabilities: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return np.cumsum(np.insert(SHAPES[self.shapes], 0, 0, axis=0), axis=0, dtype=np.int32)

    def beads(self, min_probability: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Where they start, and where they end."""
        chosen = np.flatnonzero((self.shapes >= SKIPS) & (self.probabilities >= min_probability))
        points = self.points
        return points[chosen], points[chosen + 1]


@dataclass(frozen=True)
class Habits:
    ratio: float  # The target's characters for each of the source's.
    spread: float
    priors: np.ndarray  # As in csrc/statistical/sentences/lattice.h.

    @classmethod
    def general(cls, ratio: float) -> "Habits":
        return cls(ratio, FIRST_SPREAD, _priors(np.array([], int)))

    @classmethod
    def shown_by(cls, path: Path, source: Document, target: Document) -> "Habits":
        """The path must have a bead."""
        starts, ends = path.beads()
        a = source.characters_before[ends[:, 0]] - source.characters_before[starts[:, 0]]
        b = target.characters_before[ends[:, 1]] - target.characters_before[starts[:, 1]]
        ratio = b.sum() / a.sum()
        misfit = abs(np.sqrt(a * ratio**0.5) - np.sqrt(b / ratio**0.5)).sum()
        spread = (misfit + FIRST_WEIGHT * FIRST_SPREAD) / (len(a) + FIRST_WEIGHT)
        return cls(ratio, max(spread, MIN_SPREAD), _priors(path.shapes))

    def runs(self, document: Document, side: int) -> np.ndarray:
        """[end, count - 1] has a run's root and bias: see csrc/statistical/sentences/problem.h."""
        scale = self.ratio ** (-0.5 if side else 0.5)
        characters = document.characters_before * scale
        runs = np.zeros((len(document) + 1, LONGEST_RUN, 2), np.float32)
        for count in _RUNS[: len(document)]:
            roots = np.sqrt(characters[count:] - characters[:-count])
            # Lengths that fit say more when they are unusual. Both densities are Laplace's.
            distances = abs(roots - np.median(roots))
            usual = max(distances.mean(), self.spread)
            surprise = np.log(usual / self.spread) + np.minimum(distances / usual, MAX_SURPRISE)
            runs[count:, count - 1, 0] = roots
            runs[count:, count - 1, 1] = surprise / 2
        return runs


def _priors(shapes: np.ndarray) -> np.ndarray:
    kinds = _KINDS[shapes]
    transitions = FIRST_KINDS * np.array([[2], [2], [FIRST_WEIGHT]])
    np.add.at(transitions, (kinds[:-1], kinds[1:]), 1)
    beads = JOIN_ODDS ** SHAPES[SKIPS:].sum(axis=1)
    beads = FIRST_WEIGHT * beads / beads.sum() + np.bincount(shapes, minlength=len(SHAPES))[SKIPS:]
    priors = (transitions / transitions.sum(axis=1, keepdims=True))[:, _KINDS]
    priors[:, SKIPS:] *= beads / beads.sum()
    return np.log(priors).astype(np.float32, order="C")
