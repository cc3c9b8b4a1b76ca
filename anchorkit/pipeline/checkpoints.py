"""Scores the network as it trains, keeps the best one, and tells the user how it is going."""

import math
import signal
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from textwrap import shorten
from typing import Any

from anchorkit.evaluation.criteria import DevBleu, FluentRoundTrip
from anchorkit.training.schedule import Schedule
from anchorkit.training.updater import Updater
from anchorkit.translator import Translator

_QUIET_SECONDS = 30


class Checkpoints:
    """While it is open, Ctrl-C or SIGTERM ends the run in good order. A second one ends it now."""

    def __init__(
        self,
        translator: Translator,
        criterion: DevBleu | FluentRoundTrip,
        schedule: Schedule,
        updater: Updater,
        out: Path,
        say: Callable[[str], None],
    ) -> None:
        self.translator, self.criterion, self.out, self.say = translator, criterion, out, say
        self.schedule, self.updater = schedule, updater
        self.best = -math.inf
        self._last_said = time.monotonic()
        self._handlers: dict[signal.Signals, Any] = {}
        self._signal = 0

    def __enter__(self) -> "Checkpoints":
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._handlers[number] = signal.signal(number, self._stop)
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._restore_handlers()
        if self._signal and not error:
            self.say(f"Stopped early. The best model so far is in {self.out}")
            raise (
                KeyboardInterrupt
                if self._signal == signal.SIGINT
                else SystemExit(128 + self._signal)
            )

    def _stop(self, number: int, _: object) -> None:
        self._signal, self.schedule.stopped = number, True
        self._restore_handlers()

    def _restore_handlers(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def tick(self) -> None:
        if time.monotonic() - self._last_said > _QUIET_SECONDS:
            self._report("")

    def validate(self) -> float:
        score, folder = self.criterion(self.translator.translate), self.translator.folder
        kept = score >= self.best
        if kept:
            folder.training.update({"updates": self.schedule.updates, self.criterion.name: score})
            (folder.save if self.best == -math.inf else folder.save_progress)(self.out)
            self.best = score
        self._report(f", {self.criterion.name} {score:.1f}" + (" (best, saved)" if kept else ""))
        languages = self.translator.languages
        for source, target in (languages, languages[::-1]):
            lines = self.criterion.lines[source]
            line = lines[self.schedule.updates % len(lines)]
            [translation] = self.translator.translate([line], target)
            self.say(f"    {shorten(line, 200)}\n    -> {shorten(translation, 200)}")
        return score

    def _report(self, ending: str) -> None:
        schedule, left = self.schedule, self.schedule.seconds_left
        place = (
            "until it stops improving"
            if left is None
            else f"{schedule.progress:.0%}, {timedelta(seconds=round(left))} left"
        )
        self.say(
            f"[{place}] update {schedule.updates:,}, loss {self.updater.mean_loss():.2f}{ending}"
        )
        self._last_said = time.monotonic()
