"""The settings of a run, chosen from the device, the amount of text and the budget."""

import math
from dataclasses import dataclass, field

from anchorkit.kernels.noise import Noise

MAX_SENTENCE = 100  # Pieces. Longer sentences are cut into parts.
MIN_INTERVAL, MAX_INTERVAL = 200, 5000

_PEAK_RATES = {"tiny": 3e-3, "small": 1.5e-3, "base": 7e-4, "big": 3e-4}
_NOISES = {"big": Noise(blank=0.1, whole_words=False)}


@dataclass(frozen=True)
class Recipe:
    preset: str
    pieces: int
    batch_tokens: int
    batches_per_round: int  # Updates that one call of the decoder provides for.
    peak_rate: float
    warmup: int
    interval: int  # Updates between validations, in a run with no budget.
    dropout: float = 0.1
    smoothing: float = 0.1
    noise: Noise = field(default_factory=Noise)


def choose_recipe(words: int, on_gpu: bool, minutes: float | None, preset: str | None) -> Recipe:
    """`words` counts both texts."""
    minutes = math.inf if minutes is None else minutes
    preset = preset or _choose_preset(words, on_gpu, minutes)
    # Large batches learn more from each token, but a short run needs enough updates.
    batch_tokens = 2048 if on_gpu or (minutes >= 10 and words >= 100_000) else 1024
    if on_gpu and preset in ("base", "big"):
        batch_tokens = 8192
    return Recipe(
        preset=preset,
        pieces=min(60_000 if on_gpu else 16_000, round(5.5 * math.sqrt(words))),
        batch_tokens=batch_tokens,
        batches_per_round=8 if on_gpu else 2,
        peak_rate=_PEAK_RATES[preset],
        warmup=4000 if preset in ("base", "big") else 400,
        interval=min(MAX_INTERVAL, max(MIN_INTERVAL, 4 * words // batch_tokens)),
        dropout=0.2 if on_gpu and words < 2_000_000 else 0.1,  # It will see each sentence often.
        noise=_NOISES.get(preset, Noise()),
    )


def _choose_preset(words: int, on_gpu: bool, minutes: float) -> str:
    if not on_gpu:
        return "tiny" if minutes < 6 or words < 100_000 else "small"
    if words >= 200_000_000 and minutes >= 12 * 60:
        return "big"
    return "base" if words >= 5_000_000 and minutes >= 15 else "small"
