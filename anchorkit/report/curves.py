"""Lays out a run's metrics as line charts, which the page draws in SVG."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from anchorkit.text.lines import read_lines

LEFT, RIGHT, TOP, BOTTOM = 40, 340, 10, 170  # The plot's edges, in a picture of 360 by 210.
_MOST_POINTS, _MOST_TICKS = 200, 5
_NOT_DRAWN = {"stage", "update", "seconds", "rate", "skipped"}

Point = tuple[float, float]


class Axis(NamedTuple):
    """It runs between round numbers."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def around(cls, low: float, high: float, least_step: float, start: float, end: float) -> "Axis":
        rough = max((high - low) / _MOST_TICKS, least_step)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
        first = math.floor(low / step)
        last = max(first + 1, math.ceil(high / step))
        return cls([n * step for n in range(first, last + 1)], start, end)

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)

    def labels(self) -> list[tuple[float, str]]:
        return [(self.place(tick), f"{tick:,.8g}") for tick in self.ticks]


@dataclass(frozen=True)
class Curve:
    stage: str
    name: str
    points: list[Point]  # Updates and values.
    kept: Point | None  # Where the checkpoint in the folder comes from.
    x: Axis
    y: Axis

    @classmethod
    def of(cls, stage: str, name: str, points: list[Point], kept_update: int | None) -> "Curve":
        kept = next((p for p in points if p[0] == kept_update and name != "loss"), None)
        size = math.ceil(len(points) / _MOST_POINTS)
        runs = (points[start : start + size] for start in range(0, len(points), size))
        points = [(run[-1][0], fmean(value for _, value in run)) for run in runs]
        values = [0, *(value for _, value in points), *(kept or ())[1:]]
        x = Axis.around(0, points[-1][0], 1, LEFT, RIGHT)
        y = Axis.around(min(values), max(values), 0.01, BOTTOM, TOP)
        return cls(stage, name, points, kept, x, y)

    def place(self, point: Point) -> Point:
        return self.x.place(point[0]), self.y.place(point[1])


def read_curves(metrics: Path, kept_update: int | None) -> list[Curve]:
    """One for each measure of each stage. A run without a network has none."""
    series: dict[tuple[str, str], list[Point]] = defaultdict(list)
    for row in map(json.loads, read_lines(metrics) if metrics.exists() else ()):
        for name, value in row.items():
            if name not in _NOT_DRAWN and math.isfinite(value):
                series[row["stage"], name].append((row["update"], value))
    return [Curve.of(*key, points, kept_update) for key, points in series.items()]
