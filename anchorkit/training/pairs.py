"""Sources and targets to learn from, with their lengths known to the host."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from anchorkit.symbols import PAD


@dataclass(frozen=True)
class Pairs:
    source: Tensor  # int64 [batch, time]
    target: Tensor
    source_language: int
    target_language: int
    lengths: np.ndarray  # [2, batch]: each side's tokens, with the end symbol

    @classmethod
    def of(
        cls, source: Tensor, target: Tensor, source_language: int, target_language: int
    ) -> "Pairs":
        """Waits for the device once, however many updates the pairs are then cut into."""
        lengths = torch.stack([(source != PAD).sum(1), (target != PAD).sum(1)]).cpu().numpy() + 1
        return cls(source, target, source_language, target_language, lengths)

    def __len__(self) -> int:
        return len(self.source)

    @property
    def tokens(self) -> int:
        """On the longer side."""
        return int(self.lengths.sum(1).max())

    def cut(self, budget: int) -> list["Pairs"]:
        """Runs of at most `budget` tokens a side, or of one sentence."""
        totals = np.pad(self.lengths.cumsum(1), ((0, 0), (1, 0)))
        parts, start = [], 0
        while start < len(self):
            fits = min(int(side.searchsorted(side[start] + budget, "right")) - 1 for side in totals)
            rows = slice(start, max(fits, start + 1))
            source, target, lengths = self.source[rows], self.target[rows], self.lengths[:, rows]
            parts.append(replace(self, source=source, target=target, lengths=lengths))
            start = rows.stop
        return parts
