"""The one training loop."""

import time
from collections.abc import Callable, Iterator

from anchorkit.training.objectives import Objective
from anchorkit.training.pairs import Pairs
from anchorkit.training.schedule import Schedule
from anchorkit.training.updater import Updater


def run(
    objectives: list[Objective],
    updater: Updater,
    schedule: Schedule,
    batch_tokens: int,
    batches_per_round: int,
    validate: Callable[[], float],
    after_update: Callable[[], None],
) -> None:
    """Train until the schedule ends. `validate` also runs after the last update."""
    for batch in _batches(objectives, schedule, batch_tokens, batches_per_round):
        updater.update(batch, schedule.rate)
        schedule.updates += 1
        finished = schedule.finished
        if finished or schedule.validation_due:
            started = time.monotonic()
            schedule.validated(validate(), time.monotonic() - started)
        if finished:
            return
        after_update()


def _batches(
    objectives: list[Objective], schedule: Schedule, batch_tokens: int, batches_per_round: int
) -> Iterator[Pairs]:
    """In each round every objective makes several batches at once, and they take turns."""
    owed = [0.0] * len(objectives)
    while True:
        turns: list[tuple[float, Pairs]] = []
        for n, objective in enumerate(objectives):
            owed[n] += batches_per_round * objective.share(schedule.progress)
            if owed[n] < 1 or (turns and schedule.finished):
                continue
            # A little short, so that the last batch is nearly full and not a remnant.
            batches = objective.pairs(int((int(owed[n]) - 0.2) * batch_tokens)).cut(batch_tokens)
            if len(batches) > 1 and batches[-1].tokens < batch_tokens / 2:
                batches.pop()
            owed[n] -= int(owed[n])
            turns += [((k + 0.5) / len(batches), batch) for k, batch in enumerate(batches)]
        yield from (batch for _, batch in sorted(turns, key=lambda turn: turn[0]))
