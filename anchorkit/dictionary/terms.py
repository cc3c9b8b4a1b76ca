"""A user's own entries for one direction: where they stand in a text, and in its translation."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import regex

from anchorkit.dictionary.lexicon import Lexicon, join_parts, opens_sentence, recase
from anchorkit.text.frames import Frame, framed_sentences
from anchorkit.text.words import (
    capitalise,
    fold,
    glues_left,
    glues_right,
    split_words,
    word_key,
    word_spans,
)

Span = tuple[int, int]  # Characters.

_FEW_TERMS = 300  # Seeking so many words in a line is quicker than splitting it into its own.
_HAN = regex.compile(r"\p{Han}")
_WORD_END = regex.compile(r"[\w\p{Pe}\p{Terminal_Punctuation}\p{Sc}\p{So}%#@”»…]$|\w\"$")


class Term(NamedTuple):
    source: str
    translations: tuple[str, ...]  # The model may choose among them.
    required: bool


class Match(NamedTuple):
    """A term in a text."""

    start: int
    stop: int
    term: Term
    translations: tuple[str, ...]  # In the case that they have here, inside a sentence.
    capital: bool  # Whether it opens a sentence with one.


class Terms:
    """Threads may share it. `trained` holds the entries that the model has already."""

    def __init__(self, terms: Iterable[Term] = (), trained: Lexicon | None = None) -> None:
        self.terms = {term_key(term.source): term for term in terms}
        self._trained = trained or Lexicon({})
        self._lexicons = [
            Lexicon({k: ("", "") for k, term in self.terms.items() if term.required == required})
            for required in (True, False)
        ]
        few = self.terms.values() if len(self.terms) <= _FEW_TERMS else []
        self._firsts = [_units(term.source)[1][0].lstrip() for term in few]
        self.find = lru_cache(1 << 14 if self.terms else 0)(self._find)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def _find(self, text: str) -> list[Match]:
        """In order, and not overlapping. Required terms go first, and then the longest."""
        if not self.terms or (self._firsts and not any(map(fold(text).__contains__, self._firsts))):
            return []
        spans, keys = _units(text)
        found: list[Match] = []
        entries = cache(lambda: list(self._trained.spans(text)))
        for lexicon in self._lexicons:
            for first, last, key in list(lexicon.matches(keys)) if lexicon.anchors else []:
                start, stop, term = spans[first][0], spans[last - 1][1], self.terms[key]
                # One Chinese character in a longer word is no more a term than cat in category.
                yields = not term.required or (stop - start == 1 and _HAN.match(text[start]))
                if not (yields and _is_inside(start, stop, entries())):
                    found.append(_match(text, start, stop, term))
                    keys[first:last] = "\0" * (last - first)
        return sorted(found)

    def honoured(self, source: str, translation: str) -> bool:
        """Whether the translation has each term as often as the source does, in any case."""
        return None not in locate(self.find(source), translation)

    def frames(self, line: str) -> list[Frame]:
        """`framed_sentences`, but that no term is cut or left out, and frames mend the spelling."""
        frames = framed_sentences(line)
        if not self.find(line) and not any(self.find(frame.core) for frame in frames):
            return frames
        inside = Counter(match.term for frame in frames for match in self.find(frame.core))
        if not Counter(match.term for match in self.find(line)) <= inside:
            frames = [Frame("", " ".join(line.split()), "", str)]
        return [
            frame._replace(recase=partial(self._respelt, frame)) if self.find(frame.core) else frame
            for frame in frames
        ]

    def word_by_word(self, line: str) -> str:
        """`Lexicon.anchor`, with the terms."""
        parts, end = [], 0
        for start, stop, term, (translation, *_), capital in self.find(line):
            if not term.required and _shouts(line[start:stop], term):
                translation = translation.upper()
            parts.append(self._trained.anchor(line[end:start], opens=not end))
            parts.append(opening(translation) if capital else translation)
            end = stop
        return join_parts([*parts, self._trained.anchor(line[end:], opens=not end)])

    def _respelt(self, frame: Frame, translation: str) -> str:
        """A model cases words its own way, and so does a frame."""
        text, matches = frame.recase(translation), self.find(frame.core)
        places = zip(locate(matches, text), matches, strict=True)
        for (start, stop, wanted), match in sorted([(p, m) for p, m in places if p], reverse=True):
            if match.term.required or not (wanted == wanted.lower() or text.isupper()):
                if text[start].isupper() and opens_sentence(text, start):
                    wanted = opening(wanted)
                text = spliced(text[:start], wanted, text[stop:])
        return text


def term_key(text: str) -> str:
    """What texts have in common that differ only in case and spacing."""
    return "".join(_units(text)[1])


def opening(translation: str) -> str:
    """With a capital, unless that would spoil a spelling such as iPhone."""
    return capitalise(translation) if split_words(translation)[0].islower() else translation


def joins_left(translation: str) -> bool:
    """Whether it needs no space before it, as 's and Chinese don't, and .NET does."""
    return glues_left(translation) and not translation.startswith(".")


def spliced(left: str, term: str, right: str) -> str:
    """The three in a row, with the spaces that the term needs."""
    if _WORD_END.search(left[-2:]) and not glues_right(left[-1]) and not joins_left(term):
        left += " "
    if right[:1].isalnum() and not glues_right(term[-1]) and not glues_left(right):
        term += " "
    return left + term + right


class Place(NamedTuple):
    """A term in a translation."""

    start: int
    stop: int
    translation: str


def locate(matches: Sequence[Match], text: str) -> list[Place | None]:
    """For each match, a place of its own where a translation of its sentence has the term."""
    if not matches:
        return []
    spans, keys = _units(text)
    places: list[Place | None] = [None] * len(matches)
    wanted = ((t, n) for n, match in enumerate(matches) for t in match.translations)
    for translation, n in sorted(wanted, key=lambda pair: -len(pair[0])):  # It may hold a shorter.
        if places[n] is None:
            own = _units(translation)[1]
            found = {
                first: Place(spans[first][0], spans[first + len(own) - 1][1], translation)
                for first in _occurrences(own, keys)
            }
            if found:
                first = min(found, key=lambda k: text[slice(*found[k][:2])] != translation)
                places[n], keys[first : first + len(own)] = found[first], "\0" * len(own)
    return places


def _is_inside(start: int, stop: int, entries: list[tuple[int, int, str]]) -> bool:
    """Whether one of them, which are in order, holds this span and more."""
    n = bisect_left(entries, (start + 1,)) - 1
    return n >= 0 and stop <= entries[n][1] and entries[n][:2] != (start, stop)


def _occurrences(part: list[str], whole: list[str]) -> Iterator[int]:
    return (n for n, key in enumerate(whole) if key == part[0] and whole[n : n + len(part)] == part)


def _units(text: str) -> tuple[list[Span], list[str]]:
    """Words and their keys. Chinese goes by characters, as the segmenter may not know a term."""
    spans = word_spans(text)
    if not text.isascii() and _HAN.search(text):
        spans = [
            unit
            for a, b in spans
            for unit in (pairwise(range(a, b + 1)) if _HAN.match(text, a) else [(a, b)])
        ]
    return spans, [word_key(text[a:b]) for a, b in spans]


def _match(text: str, start: int, stop: int, term: Term) -> Match:
    written, opens = text[start:stop], opens_sentence(text, start)
    translations = term.translations
    if not (term.required or opens or _shouts(written, term)):
        translations = tuple(recase(written, term.source, t, False) for t in translations)
    return Match(start, stop, term, translations, opens and not written[0].islower())


def _shouts(written: str, term: Term) -> bool:
    return written.isupper() and len(written) > 1 and not term.source.isupper()


NO_TERMS = Terms()
