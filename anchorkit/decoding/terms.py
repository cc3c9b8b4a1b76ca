"""Gets a user's terms into a network's translation, which it can't be trusted to do by itself."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import pairwise

from anchorkit.dictionary.lexicon import Lexicon, join_parts
from anchorkit.dictionary.terms import Match, Place, locate, opening
from anchorkit.symbols import JOIN, SPACE, TITLE
from anchorkit.text.verbatim import LINKS, places
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.text.words import glues_left, glues_right, split_words, uncased, word_spans

Ids = list[int]


class Way(IntEnum):
    """What the network is given for a term. Each is tried if the one before it fails."""

    ANCHOR = 0  # The user's translation.
    STAND_IN = 1  # The anchor that it was trained with, which is then replaced in its output.
    NOTHING = 2  # The term is put in afterwards.


class Draft:
    """A sentence with terms, on its way through the network."""

    def __init__(
        self, text: str, matches: list[Match], vocabulary: Vocabulary, lexicon: Lexicon
    ) -> None:
        self.text, self.matches, self.vocabulary, self.lexicon = text, matches, vocabulary, lexicon
        self.ways = [Way.ANCHOR] * len(matches)
        self.translation: str | None = None
        cuts = [0, *(cut for match in matches for cut in match[:2]), len(text)]
        # What stands before, between and after the terms. The caller anchors it.
        self.rest = [
            vocabulary.encode(text[a:b], opens=not a) + self._gap(b, a)
            for a, b in zip(cuts[::2], cuts[1::2], strict=True)
        ]

    def source(self) -> Ids:
        ids = list(self.rest[0])
        for given, way, rest in zip(self._given(), self.ways, self.rest[1:], strict=True):
            if way is not Way.NOTHING:
                anchor = given.translations[0]
                anchor = opening(anchor) if given.capital else anchor
                ids += self.vocabulary.encode(anchor, opens=not given.start)
                ids += self._gap(given.stop, given.start)
            elif not ids and rest:  # Whichever word now opens the sentence needs no marker.
                first = len(self.vocabulary.group(rest)[0])
                rest = [n for n in rest[:first] if n != TITLE] + rest[first:]
            ids += rest
        return ids

    def take(self, output: str) -> None:
        """Finish the translation from the network's, or choose other ways for the lost terms."""
        given = self._given()
        shown = [n for n, way in enumerate(self.ways) if way is not Way.NOTHING]
        found = dict(zip(shown, locate([given[n] for n in shown], output), strict=True))
        kept = {n: place for n, place in found.items() if place}
        if len(kept) == len(found):
            self.translation = self._completed(output, kept)
        for n in found.keys() - kept.keys():
            self.ways[n] = Way(self.ways[n] + 1)

    def _given(self) -> list[Match]:
        return [
            match._replace(
                translations=(self.lexicon.anchor(self.text[match.start : match.stop], False),)
            )
            if way is Way.STAND_IN
            else match
            for match, way in zip(self.matches, self.ways, strict=True)
        ]

    def _gap(self, cut: int, start: int) -> Ids:
        """The marker that the whole sentence has at this cut, after the part from `start`."""
        left, right = self.text[start:cut], self.text[cut:]
        if not left.strip() or not right.strip():
            return []
        is_spaced = left[-1].isspace() or right[0].isspace()
        glues = glues_right(left.rstrip()[-1]) or glues_left(right.lstrip())
        return [] if is_spaced != glues else [SPACE if is_spaced else JOIN]

    def _completed(self, output: str, kept: dict[int, Place]) -> str:
        edits = [(*kept[n][:2], n) for n, way in enumerate(self.ways) if way is Way.STAND_IN]
        edits += [(at, at, n) for at, n in self._insertions(output, list(kept.values()))]
        for start, stop, n in sorted(edits, reverse=True):
            match, left, right = self.matches[n], output[:start], output[stop:]
            term = match.translations[0]
            if not start and not self.text[0].islower():
                term = opening(term)
                if not stop and right and self.ways[n + 1 :][:1] != [Way.NOTHING]:
                    first = split_words(right)[0]
                    right = (uncased(first) if len(first) > 1 else first) + right[len(first) :]
            output = _spliced(left, term, right)
        return output

    def _insertions(self, output: str, kept: list[Place]) -> Iterator[tuple[int, int]]:
        """For each term that the network wasn't given: where it goes, and its number."""
        lost = [n for n, way in enumerate(self.ways) if way is Way.NOTHING]
        if not lost:
            return
        is_lost = [False] * len(self.vocabulary.group(self.rest[0]))
        for way, rest in zip(self.ways, self.rest[1:], strict=True):
            is_lost += [way is Way.NOTHING] + [False] * len(self.vocabulary.group(rest))
        spans = word_spans(output)
        tied = [
            output[a:b] in LINKS or output[c:d] in LINKS or any(p.start < c < p.stop for p in kept)
            for (a, b), (c, d) in pairwise(spans)
        ]
        ends = [0, *(stop for _, stop in spans)]
        for place, n in zip(places(is_lost, len(spans), tied), lost, strict=True):
            yield ends[place], n


def translate_drafts(drafts: list[Draft], translate: Callable[[list[Ids]], list[str]]) -> None:
    while drafts := [draft for draft in drafts if draft.translation is None]:
        outputs = translate([draft.source() for draft in drafts])
        for draft, output in zip(drafts, outputs, strict=True):
            draft.take(output)


def _spliced(left: str, term: str, right: str) -> str:
    """With the spaces that the term needs."""
    if left and not (
        left[-1].isspace() or glues_right(left[-1]) or glues_left(term) or left[-1] == '"'
    ):
        left += " "
    return join_parts([left, term, right])
