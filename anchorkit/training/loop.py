"""The one training loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from anchorkit.training.batches import Batches
from anchorkit.training.schedule import Schedule
from anchorkit.training.updater import Updater


@dataclass
class Loop:
    batches: Batches
    updater: Updater
    schedule: Schedule
    seed: int

    def run(self, validate: Callable[[], float], after_update: Callable[[], None]) -> None:
        """Train until the schedule ends. `validate` also runs after the last update."""
        schedule = self.schedule
        while True:
            # So a resumed run needs no generator's state to make the same random choices.
            torch.default_generator.manual_seed(hash((self.seed, schedule.updates)))
            batch = self.batches.take(schedule)
            self.updater.update(batch, schedule.rate)
            schedule.updates += 1
            schedule.tick()
            finished = schedule.finished
            if finished or schedule.validation_due:
                schedule.validated(validate())
            if finished:
                return
            after_update()

    def state(self) -> dict[str, Any]:
        parts = self.batches, self.updater, self.schedule
        return {type(part).__name__: part.state() for part in parts}

    def restore(self, state: dict[str, Any]) -> None:
        for part in (self.batches, self.updater, self.schedule):
            part.restore(state[type(part).__name__])
