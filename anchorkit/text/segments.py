"""Cuts a line into sentences, and those too long for a model into parts."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

import regex

from anchorkit.text.vocabulary import Vocabulary

# When in doubt, cut: a network given two sentences may drop one, and a wrong cut loses nothing.
_NOT_AN_END = r"(?<!\b\p{L}|\b(?i:mrs?|ms|mme|dr|prof|st|vs))"  # An initial, or a common title.
_SENTENCE_END = rf"""(?:{_NOT_AN_END}\.|[\p{{STerm}}--.])["'”’)]*(?:\s?»)?+\K\s+"""
_OTHER_ENDS = r"|[。！？]++[”」』]?+\K|\n"
_BEFORE_A_CAPITAL, _BEFORE_ANYTHING = (
    regex.compile(_SENTENCE_END + then + _OTHER_ENDS, regex.VERSION1)
    for then in (r"(?![\p{Ll}\s])", "")
)
_MAY_HOLD_SENTENCES = regex.compile(r"\p{STerm}.|\n")
# Soft hyphens, word joiners and ligatures, as text from PDFs and the web has them.
_TYPESETTING = str.maketrans(
    dict.fromkeys("\xad\u2060\ufeff", "") | {c: normalize("NFKC", c) for c in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
_CUTS = [
    regex.compile(r"(?<=\p{Terminal_Punctuation})\s+|(?<=[，；：、])"),
    regex.compile(r"\s+"),
    regex.compile(r"(?=\P{M})"),
]
_NEEDS_NO_SPACE = regex.compile(r"[\p{Han}\u3000-\u30ff\uff00-\uff65]")


def sentences(line: str) -> list[str]:
    line = line if line.isascii() else line.translate(_TYPESETTING)
    if not _MAY_HOLD_SENTENCES.search(line):
        return [line]
    return (_BEFORE_ANYTHING if line.islower() else _BEFORE_A_CAPITAL).split(line)


def segments(line: str, vocabulary: Vocabulary, limit: int) -> list[list[int]]:
    """The ids of each part, none above `limit` tokens. A blank line has no parts."""
    return [ids for sentence in sentences(line) for ids in fit(sentence, vocabulary, limit)]


def rejoin(parts: list[str]) -> str:
    spaced = (part if _NEEDS_NO_SPACE.match(part[-1]) else part + " " for part in parts if part)
    return "".join(spaced).rstrip()


def fit(text: str, vocabulary: Vocabulary, limit: int) -> Iterator[list[int]]:
    for _, ids in halves(text, vocabulary, limit):
        yield from (ids[start : start + limit] for start in range(0, len(ids), limit))


def halves(
    text: str, vocabulary: Vocabulary, limit: int, whole: Sequence[tuple[int, int]] = ()
) -> Iterator[tuple[str, list[int]]]:
    """Halve a sentence until it fits, so that no part is left as a stub, or can't be cut.

    No cut falls inside one of the spans in `whole`.
    """
    ids = vocabulary.encode(text)
    if len(ids) > limit:
        inside = {cut for start, stop in whole for cut in range(start + 1, stop)}
        for pattern in _CUTS:
            middle = pattern.finditer(text, len(text) // 4 + 1, len(text) * 3 // 4)
            if cuts := [match.end() for match in middle if match.end() not in inside]:
                cut = min(cuts, key=lambda cut: abs(2 * cut - len(text)))
                later = [(start - cut, stop - cut) for start, stop in whole if start >= cut]
                yield from halves(text[:cut], vocabulary, limit, [s for s in whole if s[0] < cut])
                yield from halves(text[cut:], vocabulary, limit, later)
                return
    yield text, ids
