"""Tells when a run has diverged and won't come back."""

import math
from dataclasses import dataclass

WINDOW = 25  # Updates between looks at the loss. A look waits for the device.
_BAD_UPDATES = 2 * WINDOW  # In a row.
# Losses, as multiples of a blind guess's. A new network with tied embeddings starts well above 1.
_LEARNT, _HOPELESS = 0.8, 10


@dataclass
class Divergence:
    vocab_size: int
    has_learnt: bool = False
    bad: int = 0  # The latest updates that look diverged.

    def cause(self, loss: float, applied: int, updates: int) -> str | None:
        """Given the latest updates: their mean loss, and how many of them had a finite gradient."""
        blind_guess = math.log(self.vocab_size)
        if applied <= updates / 2:
            cause = "most gradients were not finite"
        elif loss > blind_guess * (1 if self.has_learnt else _HOPELESS):
            cause = f"the loss was {loss:,.1f}, and a blind guess scores {blind_guess:.1f}"
        else:
            self.bad, self.has_learnt = 0, self.has_learnt or loss < _LEARNT * blind_guess
            return None
        self.bad += updates
        return cause if self.bad >= _BAD_UPDATES else None
