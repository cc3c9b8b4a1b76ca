"""Finds the known words that an unknown one is a form or a compound of."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations

Rules = dict[str, list[tuple[str, float]]]  # An ending, what may replace it, and a weight up to 1.

_LONGEST_AFFIX = 7
_SHORTEST_STEM, _SHORTEST_LEARNT_STEM = 3, 4
_LARGEST_FAMILY = 25  # A stem with more endings than this is an accident.
_MOST_RULES = 600
_MOST_RELATIVES = 4
_SHORTEST_PART = 4
_LINKING_LETTERS = 2  # Between the parts of a compound, as in Arbeit-s-platz.


@dataclass(frozen=True)
class Affixes:
    suffixes: Rules
    prefixes: Rules  # Spelt backwards.

    @classmethod
    def learn(cls, words: list[str]) -> "Affixes":
        """A change of ending or of beginning counts as often as it turns one word into another."""
        found = _changes(words), _changes(word[::-1] for word in words)
        most = max(max(changes.values(), default=0) for changes in found)
        tables: tuple[Rules, Rules] = {}, {}
        for rules, changes in zip(tables, found, strict=True):
            for (old, new), count in changes.most_common(_MOST_RULES):
                if count >= 3:
                    rules.setdefault(old, []).append((new, min(1, 4 * count / most) ** 0.7))
        return cls(*tables)

    def relatives(self, word: str, known: Container[str]) -> list[tuple[str, float]]:
        """Other words that share its stem, likeliest first."""
        endings = list(_rewrite(word, self.suffixes))
        found = [(other, weight) for other, weight in endings if other in known]
        bases = [(word, 1.0)]
        if not found and word not in known:
            bases += sorted(endings, key=lambda pair: -pair[1])[:3]
        for base, weight in bases:
            for backwards, factor in _rewrite(base[::-1], self.prefixes):
                if backwards[::-1] in known:
                    found.append((backwards[::-1], weight * factor))
        if not found and word not in known:
            found = [(part, 0.1) for part in _longest_inside(word, known)]
        return sorted(found, key=lambda pair: -pair[1])[:_MOST_RELATIVES]


def compound_parts(word: str, known: Container[str]) -> tuple[str, str] | None:
    """The most even cut into two known words."""
    if "-" in word:
        head, _, tail = word.partition("-")
        return (head, tail) if head in known and tail in known else None
    cuts = range(_SHORTEST_PART - 1, len(word) - _SHORTEST_PART + 1)
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word))):
        if word[cut:] in known:
            for end in range(cut, max(cut - _LINKING_LETTERS, _SHORTEST_PART - 1) - 1, -1):
                if word[:end] in known:
                    return word[:end], word[cut:]
    return None


def _changes(words: Iterable[str]) -> Counter[tuple[str, str]]:
    endings = defaultdict(list)
    for word in words:
        for cut in range(max(_SHORTEST_LEARNT_STEM, len(word) - _LONGEST_AFFIX), len(word) + 1):
            endings[word[:cut]].append(word[cut:])
    families = (family for family in endings.values() if 1 < len(family) <= _LARGEST_FAMILY)
    return Counter(
        (old, new)
        for family in families
        for old, new in permutations(family, 2)
        if old[:1] != new[:1]
    )


def _rewrite(word: str, rules: Rules) -> Iterator[tuple[str, float]]:
    for cut in range(max(_SHORTEST_STEM, len(word) - _LONGEST_AFFIX), len(word) + 1):
        trust = min(1, 2.5 ** (cut - 5))  # Short stems match by chance.
        for ending, weight in rules.get(word[cut:], ()):
            yield word[:cut] + ending, weight * trust


def _longest_inside(word: str, known: Container[str]) -> list[str]:
    for size in range(min(len(word) - 1, 20), max(_SHORTEST_PART, len(word) // 3) - 1, -1):
        parts = (word[start : start + size] for start in range(len(word) - size + 1))
        if found := [part for part in parts if part in known]:
            return found
    return []
