"""Sees a network through its stages: shares out the budget, watches, snapshots and resumes."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch

from anchorkit.errors import RunError
from anchorkit.evaluation.criteria import Verdict
from anchorkit.kernels.devices import fast_precision
from anchorkit.model.transformer import Transformer
from anchorkit.pipeline.best import Best
from anchorkit.pipeline.journal import Journal
from anchorkit.pipeline.output import SCRATCH, SNAPSHOT
from anchorkit.pipeline.settings import Settings
from anchorkit.pipeline.signals import StopSignals, exit_for
from anchorkit.pipeline.snapshots import load_snapshot, save_snapshot
from anchorkit.progress import Say
from anchorkit.report import REPORT_SECONDS
from anchorkit.team import Team
from anchorkit.training.batches import Batches
from anchorkit.training.divergence import WINDOW, Divergence
from anchorkit.training.loop import Loop
from anchorkit.training.objectives import Objective
from anchorkit.training.recipe import Recipe
from anchorkit.training.schedule import Schedule
from anchorkit.training.texts import Text
from anchorkit.training.updater import Loss, Updater

SNAPSHOT_SECONDS = 15  # At least this long between snapshots,
_SNAPSHOT_SHARE = 0.01  # and at most this share of the time spent on them.
_CLOSING_SECONDS = 4  # To load the result, and for the process to start and end.
_TEACHER_SECONDS = 2  # More, to load a statistical system too.


@dataclass(frozen=True)
class Stage:
    name: str
    recipe: Recipe
    objectives: list[Objective]
    loss: Loss
    judge: Callable[[int], Verdict]  # Given the run's updates so far.
    finish: Callable[[], None] = lambda: None
    spare: Callable[[], float] = lambda: 0  # Seconds to leave, given the verdicts so far.


@dataclass
class Place:
    """How far the run has come."""

    stage: int = 0
    earlier_updates: int = 0  # In the finished stages.
    tallied: int = 0  # The update at which the loss was last looked at.


class Supervisor:
    def __init__(
        self,
        model: Transformer,
        best: Best,
        texts: list[Text],
        settings: Settings,
        team: Team,
        started: float,
        say: Say,
    ) -> None:
        self.model, self.best, self.texts, self.team = model, best, texts, team
        self.settings, self.started, self.say = settings, started, say
        self.path = best.out / SCRATCH / SNAPSHOT
        self.resumes = self.path.exists()
        self.place, self.divergence = Place(), Divergence(model.config.vocab_size)
        self.signals = StopSignals()
        self.journal: Journal | None = None  # Only the leader keeps one.
        self._next_snapshot = 0.0

    def run(self, stages: list[Stage]) -> None:
        state: dict[str, Any] = self._resume() if self.resumes else {"updates": 0, "journal": 0}
        with self.signals, ExitStack() as stack:
            if self.team.leads:
                self.journal = Journal(self.best.out, state["updates"], state["journal"], self.say)
                stack.callback(self.journal.close)
            while self.place.stage < len(stages):
                self.stage = stages[self.place.stage]
                self.loop = self._loop(is_last=self.stage is stages[-1])
                if "loop" in state:
                    self.loop.restore(state.pop("loop"))
                    state.clear()
                self._snapshot()
                self.loop.run(lambda: self._validate(self.stage.judge), self._after_update)
                self.stage.finish()
                self.place = Place(self.place.stage + 1, self.updates, self.updates)
                # An untrained decoder starts worse than a blind guess, whatever the encoder knows.
                self.divergence = Divergence(self.divergence.vocab_size)
        for fault in self.best.folder.training.get("faults", []):
            self.say(f"Warning: {fault} Give it more time, more text or a fuller dictionary.")

    @property
    def updates(self) -> int:
        return self.place.earlier_updates + self.loop.schedule.updates

    @property
    def seconds_left(self) -> float:
        closing = _CLOSING_SECONDS + REPORT_SECONDS + _TEACHER_SECONDS * self.settings.is_taught
        return self.settings.deadline(self.started) - closing - time.monotonic()

    def _loop(self, is_last: bool) -> Loop:
        settings, team, device = self.settings, self.team, self.model.device
        recipe = self.stage.recipe
        share, steps, seconds = 1 if is_last else recipe.pretraining, None, None
        if settings.steps is not None:
            left = settings.steps - self.place.earlier_updates
            steps = max(1, int(share * left))
        if settings.minutes is not None:
            seconds = team.led(lambda: share * self.seconds_left)
        precision, seed = fast_precision(device), hash((settings.seed, self.place.stage, team.rank))
        torch.manual_seed(seed)  # For a GPU's generator. The loop seeds the CPU's.
        return Loop(
            Batches(self.stage.objectives, recipe, team, device),
            Updater(self.model, precision, recipe.smoothing, loss=self.stage.loss, team=team),
            Schedule(recipe.peak_rate, recipe.warmup, recipe.interval, steps, seconds, team.clock),
            seed,
        )

    def _after_update(self) -> None:
        if self.updates - self.place.tallied >= WINDOW:
            self._tally()
        if number := max(self.team.gather(self.signals.received)):
            self._snapshot()
            self._validate(self.best.validate)
            self.say(
                f"Stopped early. The best model so far is in {self.best.out}. "
                "The same command again resumes the run."
            )
            raise exit_for(number)
        if time.monotonic() >= self._next_snapshot:
            self._snapshot()
        if self.journal:
            self.journal.report(self.stage.name, self.updates, self.loop.schedule, None)

    def _tally(self) -> None:
        schedule, updates = self.loop.schedule, self.updates - self.place.tallied
        if not updates:
            return
        loss, applied = self.loop.updater.tally()
        self.place.tallied = self.updates
        self._record({"loss": loss, "rate": schedule.rate, "skipped": updates - applied})
        if cause := self.divergence.cause(loss, applied, updates):
            kept, rate = self.best.folder.training.get("updates"), self.stage.recipe.peak_rate
            raise RunError(
                f"Training diverged by update {self.updates:,}: {cause}. "
                + (f"{self.best.out} keeps the best model, of update {kept:,}. " if kept else "")
                + f"Start again with a lower rate: --set peak_rate={rate / 3:.2g}"
            )

    def _validate(self, judge: Callable[[int], Verdict]) -> float:
        self._tally()
        if self.divergence.bad and self.team.led(lambda: self.best.score > -math.inf):
            return -math.inf  # It must not replace the best model, even by a lucky score.
        verdict = self.team.led(lambda: judge(self.updates))
        self.loop.schedule.spared = self.team.led(self.stage.spare)
        self._record({verdict.name: verdict.score})
        if self.journal:
            self.journal.report(self.stage.name, self.updates, self.loop.schedule, verdict)
        return verdict.score

    def _record(self, values: dict[str, float]) -> None:
        if self.journal:
            seconds = time.monotonic() - self.started
            self.journal.record(self.stage.name, self.updates, seconds, values)

    def _snapshot(self) -> None:
        if not self.journal:
            return
        now = time.monotonic()
        state = {
            "updates": self.updates,
            "seconds": now - self.started,
            "journal": self.journal.size,
            "place": vars(self.place),
            "divergence": vars(self.divergence),
            "drawn": [text.drawn for text in self.texts],
            "best": self.best.state(),
            "loop": self.loop.state(),
        }
        save_snapshot(state, self.path)
        taken = time.monotonic() - now
        self._next_snapshot = now + max(SNAPSHOT_SECONDS, taken / _SNAPSHOT_SHARE)

    def _resume(self) -> dict[str, Any]:
        state = load_snapshot(self.path)
        self.started -= state["seconds"]
        self.place, self.divergence = Place(**state["place"]), Divergence(**state["divergence"])
        for text, drawn in zip(self.texts, state["drawn"], strict=True):
            text.drawn = drawn
        self.team.led(lambda: self.best.restore(state["best"]))
        self.say(f"Resuming from update {state['updates']:,}.")
        return state
