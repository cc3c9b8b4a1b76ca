"""The noise that denoising learns to undo, and its reference."""

from dataclasses import dataclass

from anchorkit.errors import InputError
from anchorkit.symbols import BLANK

MAX_SHUFFLE = 64
DRAW_RANGE = 1 << 20  # Each unit's 64 random bits make three draws of this size.
_MASK = (1 << 64) - 1


@dataclass(frozen=True)
class Noise:
    shuffle: int = 3  # A unit moves fewer than this many places.
    drop: float = 0.1
    blank: float = 0.2
    whole_words: bool = True  # Otherwise the unit is the piece.

    def __post_init__(self) -> None:
        if self.shuffle not in range(MAX_SHUFFLE + 1):
            raise InputError(f"shuffle must be a whole number from 0 to {MAX_SHUFFLE}.")
        if not (0 <= self.drop <= 1 and 0 <= self.blank <= 1):
            raise InputError("drop and blank are probabilities, from 0 to 1.")

    @property
    def thresholds(self) -> tuple[int, int]:
        return int(self.drop * DRAW_RANGE), int(self.blank * DRAW_RANGE)


def reference_noise(units: list[list[int]], noise: Noise, seed: int, row: int) -> list[int]:
    """Shuffle, drop and blank. If nothing would be left, the first unit stays."""
    drop, blank = noise.thresholds
    kept = []
    for n, unit in enumerate(units):
        bits = _mix(_mix(_mix(seed) + row) + n)
        draws = [(bits >> shift) % DRAW_RANGE for shift in (0, 20, 40)]
        if draws[1] >= drop:
            place = n * DRAW_RANGE + draws[0] * noise.shuffle
            kept.append((place, n, [BLANK] if draws[2] < blank else unit))
    if units and not kept:
        return units[0]
    return [token for *_, unit in sorted(kept) for token in unit]


def _mix(x: int) -> int:
    """One step of SplitMix64."""
    x = (x + 0x9E3779B97F4A7C15) & _MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & _MASK
    return x ^ x >> 31
