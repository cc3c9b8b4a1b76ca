"""Tells when a run has diverged and won't come back."""

import math
from dataclasses import dataclass

WINDOW = 50  # Updates between looks at the loss. A look waits for the device.
_BAD_UPDATES = 3 * WINDOW  # In a row.
_WHILE_WARMING = 5  # A new network with tied embeddings starts far worse than a blind guess.


@dataclass
class Divergence:
    vocab_size: int
    bad: int = 0

    def cause(self, loss: float, applied: int, updates: int, warming: bool) -> str | None:
        """Given the latest updates: their mean loss, and how many of them had a finite gradient."""
        blind_guess = math.log(self.vocab_size)
        if applied <= updates / 2:
            cause = "most gradients were not finite"
        elif loss > blind_guess * (_WHILE_WARMING if warming else 1):
            cause = f"the loss was {loss:,.1f}, and a blind guess scores {blind_guess:.1f}"
        else:
            self.bad = 0
            return None
        self.bad += updates
        return cause if self.bad >= _BAD_UPDATES else None
