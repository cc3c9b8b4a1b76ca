"""Describes a dictionary to its owner: what was read, what wasn't, and what to add next."""

from collections import defaultdict
from collections.abc import Iterator

from anchorkit.dictionary.coverage import Coverage
from anchorkit.dictionary.entries import Dictionary
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.text.survey import Survey

SAMPLE_PAIRS = 5


def size(dictionary: Dictionary) -> str:
    entries = len({word for word, _ in dictionary.pairs})
    name = f"{dictionary.source}-{dictionary.target}"
    return f"{name}, {entries:,} entries, {len(dictionary.pairs):,} translations"


def contents(dictionary: Dictionary, places_per_reason: int) -> Iterator[str]:
    """A few evenly spaced pairs, and then the skipped lines by reason."""
    step = max(1, len(dictionary.pairs) // SAMPLE_PAIRS)
    for word, gloss in dictionary.pairs[::step][:SAMPLE_PAIRS]:
        yield f"  {word} → {gloss}"
    by_reason = defaultdict(list)
    for place, reason in dictionary.skipped:
        by_reason[reason].append(place)
    for reason, places in by_reason.items():
        yield f"Skipped {len(places):,}: {reason}"
        yield from (f"  {place}" for place in places[:places_per_reason])
        if len(places) > places_per_reason:
            yield f"  and {len(places) - places_per_reason:,} more"


def gaps(dictionary: Dictionary, texts: dict[str, Survey], count: int) -> Iterator[str]:
    """The source text's commonest uncovered words, and the coverage that adding them would give."""
    text = texts[dictionary.source]
    coverage = Coverage.of(Lexicon.choose(dictionary, text, texts.get(dictionary.target)), text)
    yield (
        f"Text {dictionary.source}: {coverage.share:.1%} of the words in {len(text.sample):,} "
        f"lines are covered ({coverage.share_of(coverage.identical):.1%} by identical pairs)."
    )
    if missing := list(coverage.next_words(count)):
        yield "     uses  coverage with it  word to translate next"
    for word, uses, share in missing:
        yield f"{uses:9,}  {share:16.1%}  {text.usual.get(word, word)}"
