"""Tells the user how a run is going, and records its metrics."""

import json
import time
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

from anchorkit.evaluation.criteria import Verdict
from anchorkit.pipeline.output import METRICS
from anchorkit.progress import Say
from anchorkit.training.schedule import Schedule

BOARD = "tensorboard"
_QUIET_SECONDS = 30


class Journal:
    """A resumed run starts at `updates`, and forgets whatever had been recorded after that."""

    def __init__(self, out: Path, updates: int, size: int, say: Say) -> None:
        self.say, self._last_said, self._loss = say, time.monotonic(), 0.0
        self._file = open(out / METRICS, "ab", buffering=0)  # noqa: SIM115
        self.size = self._file.truncate(min(size, self._file.tell()))  # Bytes.
        self._board = None
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self._board = SummaryWriter(str(out / BOARD), purge_step=updates + 1, flush_secs=10)

    def close(self) -> None:
        self._file.close()
        if self._board:
            self._board.close()

    def record(self, stage: str, update: int, seconds: float, values: dict[str, float]) -> None:
        row = {"stage": stage, "update": update, "seconds": round(seconds, 2), **values}
        self.size += self._file.write(json.dumps(row).encode() + b"\n")
        self._loss = values.get("loss", self._loss)
        if self._board:
            for name, value in values.items():
                self._board.add_scalar(f"{stage}/{name}", value, update)

    def report(self, stage: str, update: int, schedule: Schedule, verdict: Verdict | None) -> None:
        """Without a verdict, only if it has been quiet for a while."""
        if not verdict and time.monotonic() - self._last_said < _QUIET_SECONDS:
            return
        left = schedule.seconds_left
        place = (
            "until it stops improving"
            if left is None
            else f"{schedule.progress:.0%}, {timedelta(seconds=round(left))} left"
        )
        place = place if stage == "translation" else f"{stage}, {place}"
        line = f"[{place}] update {update:,}, loss {self._loss:.2f}"
        if verdict:
            line += f", {verdict.name} {verdict.score:.1f}" + " (best, saved)" * verdict.kept
        for message in (line, *(verdict.remarks if verdict else ())):
            self.say(message)
        self._last_said = time.monotonic()
