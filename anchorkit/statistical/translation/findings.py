"""What decipherment has found, in words."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from anchorkit.statistical.translation.decipherment import Decipherment
from anchorkit.statistical.translation.language import plain_sentences
from anchorkit.statistical.translation.learner import Learner
from anchorkit.statistical.translation.links import Links
from anchorkit.statistical.translation.tokens import FIRST_WORD
from anchorkit.statistical.translation.writing import spaced

_LEAST_COUNT, _LEAST_PROBABILITY = 5, 0.2  # For a translation that the dictionary lacks.


class Translation(NamedTuple):
    entry: str
    translation: str
    probability: float  # The rest of the entry's goes to no word, or to words that weren't found.
    occurrences: int  # Of the entry, in its text.
    listed: bool  # Whether the dictionary has this pair.


def decipher_lines(
    text: Mapping[str, Iterable[str]], entries: list[tuple[str, str]], seed: int = 0
) -> dict[str, list[Translation]]:
    """By target language. `entries` have the first text's language on the left."""
    learner = Learner([plain_sentences(lines) for lines in text.values()], entries, seed)
    found = learner.decipher()
    return {to: translations(found, learner.listed, 1 - n) for n, to in enumerate(text)}


def translations(found: Decipherment, listed: Links, source: int) -> list[Translation]:
    """Those of the entries that occur in the text: the commonest and likeliest first."""
    own, other = found.sides[source], found.sides[1 - source]
    left, right, chances = found.translations(source)
    counts = own.unit_counts()[left].astype(int)
    is_listed = listed.look_up(found.links.left, found.links.right) > 0
    chances[np.isin(left, np.flatnonzero(~own.language.is_word))] = 0  # Marks are no news.
    is_new = (counts >= _LEAST_COUNT) & (chances >= _LEAST_PROBABILITY)
    kept = np.flatnonzero(
        (np.minimum(left, right) >= FIRST_WORD) & (counts > 0) & (is_listed | is_new)
    )
    kept = kept[np.lexsort((-chances[kept], left[kept], -counts[kept]))]
    words = (
        [
            spaced(side.language.forms[n] for n in unit)
            for unit in side.units().take(ids[kept]).lists()
        ]
        for side, ids in ((own, left), (other, right))
    )
    numbers = (column[kept].tolist() for column in (chances, counts, is_listed))
    return [Translation(*row) for row in zip(*words, *numbers, strict=True)]
