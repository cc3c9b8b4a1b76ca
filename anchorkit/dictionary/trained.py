"""Remembers the dictionaries that a model was trained with, to tell later what is new in one."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from anchorkit.dictionary.entries import Dictionary

# Nobody corrects a model by picking this many pairs out of the dictionary that it has already.
_MOST_PICKED = 1000


@dataclass(frozen=True)
class TrainedPairs:
    files: list[np.ndarray]  # For each dictionary, a uint64 for each of its pairs.

    @classmethod
    def of(cls, dictionaries: Iterable[Dictionary]) -> "TrainedPairs":
        return cls([np.unique(_hashes(dictionary)) for dictionary in dictionaries])

    def old_pairs(self, dictionary: Dictionary) -> np.ndarray:
        """Which pairs come from the files that this one is a later version of, if it is any."""
        hashes = _hashes(dictionary)
        old, explained = np.zeros(len(hashes), bool), np.zeros(0, np.uint64)
        # The closest first: files overlap, and a line added to one may stand in another.
        for file in sorted(self.files, key=lambda file: -np.isin(file, hashes).mean()):
            rest = np.setdiff1d(file, explained)
            shared = np.isin(hashes, rest)
            if is_version(int(shared.sum()), len(rest)):
                old, explained = old | shared, np.concatenate([explained, rest])
        return old


def is_version(shared: int, size: int) -> bool:
    """Whether a file with so many of a dictionary's `size` pairs is that dictionary, edited."""
    return shared >= max(1, min(_MOST_PICKED, size / 2))


def _hashes(dictionary: Dictionary) -> np.ndarray:
    """The same whichever way the dictionary runs."""
    pairs = (dictionary if dictionary.source < dictionary.target else dictionary.inverse()).pairs
    digests = (blake2b(f"{a}\t{b}".encode(), digest_size=8).digest() for a, b in pairs)
    return np.frombuffer(b"".join(digests), "<u8")
