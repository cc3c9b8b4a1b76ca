"""Gets a user's terms into a network's translation, which it can't be trusted to do by itself."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from anchorkit.dictionary.lexicon import Lexicon, opens_sentence
from anchorkit.dictionary.terms import Match, Place, locate, opening, spliced, term_key
from anchorkit.symbols import FIRST_PIECE, JOIN, SPACE, TITLE
from anchorkit.text.verbatim import LINKS, places
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.text.words import glues_left, glues_right, split_words, uncased, word_spans


class Way(Enum):
    """What the network is given for a term."""

    ANCHOR = auto()  # The user's translation.
    STAND_IN = auto()  # The anchor that it was trained with, to be replaced in its output.
    NOTHING = auto()  # The term is put in afterwards. This can't fail.


class Draft:
    """A sentence with terms, which goes through the network until it has a `translation`."""

    def __init__(
        self, text: str, matches: list[Match], vocabulary: Vocabulary, lexicon: Lexicon
    ) -> None:
        self.text, self.matches, self.vocabulary = text, matches, vocabulary
        self.translation: str | None = None
        self._stand_ins = [lexicon.anchor(text[m.start : m.stop], opens=False) for m in matches]
        self._untried = list(map(self._ways_for, matches, self._stand_ins))
        self._ways = [ways.pop(0) for ways in self._untried]
        cuts = [0, *(cut for match in matches for cut in match[:2]), len(text)]
        # What stands before, between and after the terms. The caller anchors it.
        self.rest = [
            vocabulary.encode(text[start:stop], opens=not start) + self._gap(start, stop)
            for start, stop in zip(cuts[::2], cuts[1::2], strict=True)
        ]

    def source(self) -> list[int]:
        ids, shown = list(self.rest[0]), self._shown()
        for n, rest in enumerate(self.rest[1:]):
            if match := shown.get(n):
                anchor = opening(match.translations[0]) if match.capital else match.translations[0]
                ids += self.vocabulary.encode(anchor, opens=not match.start)
                ids += self._gap(match.start, match.stop)
            elif rest and not ids:  # Whichever word now opens the sentence needs no marker.
                first = len(self.vocabulary.group(rest)[0])
                rest = [piece for piece in rest[:first] if piece != TITLE] + rest[first:]
            ids += rest
        return ids

    def kept_in(self, output: str) -> dict[int, Place] | None:
        """Where the network put the terms. If it lost any: None, and they take their next way."""
        shown = self._shown()
        # Where a stand-in also translates some other word, we can't tell which one to replace.
        twice = [n for n in shown if self._ways[n] is Way.STAND_IN]
        found = locate([shown[n] for n in [*shown, *twice]], output)
        kept = {n: place for n, place in zip(shown, found, strict=False) if place}
        unclear = {n for n, place in zip(twice, found[len(shown) :], strict=True) if place}
        for n in (lost := (shown.keys() - kept.keys()) | unclear):
            self._ways[n] = self._untried[n].pop(0)
        return None if lost else kept

    def finish(self, output: str) -> None:
        if (kept := self.kept_in(output)) is None:
            return
        edits = [(*kept[n][:2], n) for n in kept if self._ways[n] is Way.STAND_IN]
        edits += self._insertions(output, list(kept.values()))
        for start, stop, n in sorted(edits, reverse=True):
            term, right = self.matches[n].translations[0], output[stop:]
            if start < stop and output[start].isupper() and opens_sentence(output, start):
                term = opening(term)
            elif not (stop or self.text[0].islower()):
                term, right = opening(term), _no_longer_opening(right)
            output = spliced(output[:start], term, right)
        self.translation = output

    def _ways_for(self, match: Match, stand_in: str) -> list[Way]:
        """A network places a word that it knows better than one that it must spell out."""
        own, written = match.translations[0], self.text[match.start : match.stop]
        if term_key(stand_in) == term_key(own):
            return [Way.ANCHOR, Way.NOTHING]
        if stand_in != written and self._pieces_a_word(stand_in) < self._pieces_a_word(own):
            return [Way.STAND_IN, Way.ANCHOR, Way.NOTHING]
        return [Way.ANCHOR, Way.STAND_IN, Way.NOTHING]

    def _pieces_a_word(self, text: str) -> float:
        return sum(n >= FIRST_PIECE for n in self.vocabulary.encode(text)) / len(split_words(text))

    def _shown(self) -> dict[int, Match]:
        """By number, the terms that the network is given, each as it is given."""
        return {
            n: match if way is Way.ANCHOR else match._replace(translations=(self._stand_ins[n],))
            for n, (match, way) in enumerate(zip(self.matches, self._ways, strict=True))
            if way is not Way.NOTHING
        }

    def _gap(self, start: int, stop: int) -> list[int]:
        """The spacing marker that the whole sentence has after this part of it."""
        left, right = self.text[start:stop], self.text[stop:]
        if not left.strip() or not right.strip():
            return []
        is_spaced = left[-1].isspace() or right[0].isspace()
        glues = glues_right(left.rstrip()[-1]) or glues_left(right.lstrip())
        return [] if is_spaced != glues else [SPACE if is_spaced else JOIN]

    def _insertions(self, output: str, kept: list[Place]) -> Iterator[tuple[int, int, int]]:
        """For each term that the network wasn't given: an empty span for it, and its number."""
        lost = [n for n, way in enumerate(self._ways) if way is Way.NOTHING]
        if not lost:
            return
        is_lost = [False] * len(self.vocabulary.group(self.rest[0]))
        for way, rest in zip(self._ways, self.rest[1:], strict=True):
            is_lost += [way is Way.NOTHING] + [False] * len(self.vocabulary.group(rest))
        spans = word_spans(output)
        tied = [
            output[a:b] in LINKS or output[c:d] in LINKS or any(p.start < c < p.stop for p in kept)
            for (a, b), (c, d) in pairwise(spans)
        ]
        ends = [0, *(stop for _, stop in spans)]
        for place, n in zip(places(is_lost, len(spans), tied), lost, strict=True):
            yield ends[place], ends[place], n


def _no_longer_opening(text: str) -> str:
    first = "".join(split_words(text)[:1])
    return uncased(first) + text[len(first) :]
