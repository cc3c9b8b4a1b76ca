"""Words that must come through translation as they are, which a network can't be trusted with.

Those are numbers, addresses, handles, and words with characters that it has never seen.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from anchorkit.symbols import TITLE
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.text.words import split_words

# Inside a word, ASCII punctuation can only be part of a number or an address.
_ANYWHERE, _INSIDE = regex.compile(r"[\d@#]"), regex.compile(r"[.,:/]")
LINKS = ("'", "’", "-")


class Verbatim:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._signs = set(vocabulary.byte_ids)
        for n, spelling in enumerate(vocabulary.spellings):
            piece = spelling.decode(errors="ignore")
            inside = not vocabulary.starts_word[n] or len(piece) > 1
            if _ANYWHERE.search(piece) or (inside and _INSIDE.search(piece)):
                self._signs.add(n)

    def survived(self, source: list[int], translation: str) -> bool:
        if self._signs.isdisjoint(source):
            return True
        words = self.vocabulary.group(source)
        wanted = (
            self.vocabulary.decode(word, opens=not n)
            for n, word in enumerate(words)
            if self._is_verbatim(word)
        )
        return Counter(wanted) <= Counter(split_words(translation))

    def without(self, source: list[int]) -> list[int]:
        words = [word for word in self.vocabulary.group(source) if not self._is_verbatim(word)]
        # Whichever word now opens the sentence needs no marker for its capital.
        return [n for k, word in enumerate(words) for n in word if k or n != TITLE]

    def put_back(self, source: list[int], translation: list[int]) -> list[int]:
        """Add them to a translation of `without(source)`, as far along as they were there."""
        words, output = self.vocabulary.group(source), self.vocabulary.group(translation)
        links = [self.vocabulary.decode(word) in LINKS for word in output]
        tied = [a or b for a, b in pairwise(links)]
        found = places(list(map(self._is_verbatim, words)), len(output), tied)
        lost = list(zip(found, filter(self._is_verbatim, words), strict=True))
        for place, word in reversed(lost):
            output.insert(place, word)
        return [n for word in output for n in word]

    def _is_verbatim(self, word: list[int]) -> bool:
        return not self._signs.isdisjoint(word)


def places(is_lost: list[bool], size: int, tied: list[bool]) -> Iterator[int]:
    """Where each lost word of a source goes among the `size` words that translate the others.

    Nothing comes between word n and the next if `tied[n]`.
    """
    before, total = 0, is_lost.count(False)
    for lost in is_lost:
        before += not lost
        if lost:
            place = min(size, _place(before, total, size))
            while 0 < place < size and tied[place - 1]:
                place += 1
            yield place


def _place(before: int, total: int, size: int) -> int:
    """Scale a place among `total` words to `size`. The start, the end and the last word stay so."""
    if before in (0, total):
        return size if before else 0
    return max(1, size - 1 if before == total - 1 else min(size - 1, round(before * size / total)))
