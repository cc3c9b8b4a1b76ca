"""Sources and targets to learn from, with their lengths known to the host."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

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

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        source = _stacked([part.source for part in parts])
        target = _stacked([part.target for part in parts])
        lengths = np.concatenate([part.lengths for part in parts], 1)
        return replace(parts[0], source=source, target=target, lengths=lengths)

    def __getitem__(self, rows: slice) -> "Pairs":
        source, target, lengths = self.source[rows], self.target[rows], self.lengths[:, rows]
        return replace(self, source=source, target=target, lengths=lengths)

    def to(self, device: torch.device | str) -> "Pairs":
        return replace(self, source=self.source.to(device), target=self.target.to(device))

    def cut(self, budget: int, sentences: int = 0) -> list["Pairs"]:
        """Runs of at most `budget` tokens a side, or of one sentence. `sentences` caps them too."""
        totals = np.pad(self.lengths.cumsum(1), ((0, 0), (1, 0)))
        parts, start = [], 0
        while start < len(self):
            fits = min(int(side.searchsorted(side[start] + budget, "right")) - 1 for side in totals)
            stop = max(min(fits, start + (sentences or len(self))), start + 1)
            parts.append(self[start:stop])
            start = stop
        return parts


def _stacked(batches: list[Tensor]) -> Tensor:
    width = max(batch.shape[1] for batch in batches)
    return torch.cat([pad(batch, (0, width - batch.shape[1]), value=PAD) for batch in batches])
