"""One chosen translation for each entry of a dictionary, and where the entries occur in text."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from anchorkit.collector import no_collection
from anchorkit.dictionary.entries import Dictionary
from anchorkit.text.survey import Survey
from anchorkit.text.words import (
    capitalise,
    fold,
    is_simple_word,
    phrase_key,
    split_words,
    word_key,
    word_spans,
)

_SPACED_LETTER = regex.compile(r"[\w--\p{Han}]", regex.VERSION1)
_BEFORE_SENTENCE = regex.compile(r"(?r)(?:^|\p{STerm})\W*$")


@dataclass(frozen=True)
class Lexicon:
    # By phrase key: the entry as it is usually written, and its anchor likewise.
    anchors: dict[str, tuple[str, str]]

    @classmethod
    @no_collection()
    def choose(
        cls, dictionary: Dictionary, source: Survey | None = None, target: Survey | None = None
    ) -> "Lexicon":
        """Take the translation commonest in the target text, or else the first that differs."""
        best: dict[str, tuple[str, str]] = {}
        for entry, translation in dictionary.pairs:
            key = _key(entry)
            if not (key and translation.strip()):
                continue
            # Most entries have one translation, which then needs no rank.
            if key not in best or _rank(translation, key, target) > _rank(
                best[key][1], key, target
            ):
                best[key] = entry, translation
        return cls({k: (_usual(a, source), _usual(b, target)) for k, (a, b) in best.items()})

    @cached_property
    def prefixes(self) -> set[str]:
        """The keys that more words could turn into an entry."""
        return {
            key[:cut]
            for key in self.anchors
            if key.rfind(" ") > 0 or max(key) >= "\u4000"
            for cut in range(1, len(key))
            if key[cut] == " " or key[cut] >= "\u4000"
        }

    def matches(self, keys: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Start, stop and key of the longest entries among words, from left to right."""
        start = 0
        while start < len(keys):
            found, key = None, ""
            for stop in range(start + 1, len(keys) + 1):
                key += keys[stop - 1]
                if key in self.anchors:
                    found = start, stop, key
                if key not in self.prefixes:
                    break
            if found:
                yield found
            start = found[1] if found else start + 1

    def spans(self, line: str) -> Iterator[tuple[int, int, str]]:
        """`matches` in a text, counted in characters."""
        spans = word_spans(line)
        for first, stop, key in self.matches([word_key(line[a:b]) for a, b in spans]):
            yield spans[first][0], spans[stop - 1][1], key

    def anchor(self, line: str, opens: bool = True) -> str:
        """Replace the words that have an entry. All else stays as it is, but for NFC.

        `opens` is false for a later part of a sentence.
        """
        line = unicodedata.normalize("NFC", line)
        parts: list[str] = []
        end, indent = 0, len(line) - len(line.lstrip())
        context = line if opens else "_" + line  # As if a word came before it.
        for start, stop, key in self.spans(line):
            starts = (opens and start == indent) or opens_sentence(context, start + (not opens))
            parts += line[end:start], recase(line[start:stop], *self.anchors[key], starts)
            end = stop
        return join_parts([*parts, line[end:]])


def opens_sentence(text: str, start: int) -> bool:
    return bool(_BEFORE_SENTENCE.search(text, max(0, start - 8), start))


def _key(phrase: str) -> str:
    return word_key(phrase) if is_simple_word(phrase) else phrase_key(split_words(phrase))


def _rank(translation: str, key: str, text: Survey | None) -> tuple[float, bool]:
    words = split_words(translation)
    return _frequency(words, text), phrase_key(words) != key


def _frequency(words: list[str], text: Survey | None) -> float:
    """Exact for a word. For a phrase, what independent words would give."""
    return math.prod(text.counts[fold(word)] / text.words for word in words) if text else 0


def _usual(phrase: str, text: Survey | None) -> str:
    if phrase.isalpha():
        return text.usual.get(fold(phrase), phrase) if text else phrase
    phrase = " ".join(phrase.split())
    return " ".join(text.usual.get(fold(w), w) for w in phrase.split()) if text else phrase


def recase(written: str, entry: str, anchor: str, opens: bool) -> str:
    """Carry over a capital, unless it is one that the source word always has."""
    if written.isupper() and sum(map(str.isalpha, written)) > 1 and not entry.isupper():
        return anchor.upper()
    if written[0].isupper() and (opens or not entry[0].isupper()):
        return capitalise(anchor)
    if written.islower() and not entry.islower():  # The dictionary's capitals are only its style.
        return anchor.lower()
    return anchor


def join_parts(parts: list[str]) -> str:
    """Add the spaces that anchors need in text that had none."""
    joined: list[str] = []
    for part in filter(None, parts):
        edge = joined[-1][-1] + part[0] if joined else ""
        if len(edge) == 2 and regex.fullmatch(r"\w\w", edge) and _SPACED_LETTER.search(edge):
            joined.append(" ")
        joined.append(part)
    return "".join(joined)
