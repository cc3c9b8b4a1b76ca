"""How far a run has come, its learning rate, and when to validate and to stop."""

import math
import time
from collections.abc import Callable
from typing import Any

_VALIDATIONS = 10  # In a run with a budget.
_VALIDATION_SHARE = 0.03  # Of the time, at most, when time is the budget.
_STEADY = 0.3  # The share of such a run before the rate starts to fall.
_PATIENCE = 4  # Without a budget: validations in a row that may fail to improve,
_MIN_GAIN = 0.1  # by this much,
_FINAL_DECAY = 0.25  # before this many more updates, as a share of those so far, end the run.


class Schedule:
    """A budget is a number of updates or of seconds. With neither, the run ends by itself."""

    def __init__(
        self,
        peak_rate: float,
        warmup: int,
        interval: int,
        steps: int | None = None,
        seconds: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.peak_rate, self.warmup, self.interval = peak_rate, warmup, interval
        self.steps, self.seconds = steps, seconds
        self.updates = 0
        self.elapsed = 0.0  # As of the last tick.
        self.spared = 0.0  # Seconds of the budget that are for work after the last update.
        self._clock, self._ticked = clock, clock()
        self._steady = _STEADY
        self._validations, self._stale, self._best = 0, 0, -math.inf
        self._reserve = 0.0  # Seconds that the last validation will need.
        self._next_validation = 0.0

    def tick(self) -> float:
        """Read the clock, and return the seconds since the last time."""
        before, self._ticked = self._ticked, self._clock()
        self.elapsed += self._ticked - before
        return self._ticked - before

    def state(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_clock", "_ticked")}

    def restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _ticked=self._clock())

    @property
    def open_ended(self) -> bool:
        return self.steps is None and self.seconds is None

    @property
    def progress(self) -> float:
        if self.seconds is not None:
            return min(1, self.elapsed / max(self.seconds - self._reserve - self.spared, 1e-9))
        if self.steps is not None:
            return self.updates / self.steps
        return min(self._steady, self.updates / (self.interval * 2 * _VALIDATIONS))

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    @property
    def seconds_left(self) -> float | None:
        if self.open_ended or not self.progress:
            return None
        return self.elapsed * (1 / self.progress - 1)

    @property
    def rate(self) -> float:
        # A short run can't spend more than its first tenth on warming up.
        warm = max((self.updates + 1) / self.warmup, 0 if self.open_ended else 10 * self.progress)
        return self.peak_rate * min(1, warm, (1 - self.progress) / (1 - self._steady))

    @property
    def validation_due(self) -> bool:
        if self.open_ended:
            return self.updates >= (self._validations + 1) * self.interval
        if self.seconds is not None and self.elapsed < self._next_validation:
            return False
        return self.progress * _VALIDATIONS >= self._validations + 1

    def validated(self, score: float) -> None:
        seconds = self.tick()
        self._reserve = 1.2 * seconds
        self._next_validation = self.elapsed + seconds / _VALIDATION_SHARE
        self._stale = 0 if score > self._best + _MIN_GAIN else self._stale + 1
        self._best = max(self._best, score) if not self._stale else self._best
        if self.open_ended and self._stale >= _PATIENCE:
            self.steps = math.ceil(self.updates * (1 + _FINAL_DECAY))
            self._steady = self.progress
        self._validations = (
            self._validations + 1 if self.open_ended else int(self.progress * _VALIDATIONS)
        )
