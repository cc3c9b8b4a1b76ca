"""Cuts a line into sentences, and those too long for a model into parts."""

from collections.abc import Iterator

import regex

from anchorkit.text.vocabulary import Vocabulary

# After a full stop, but not one that follows a number, an initial or a short title such as "Dr.".
_BETWEEN_SENTENCES = regex.compile(
    r"""(?<!\d|\b\p{Lu}\p{Ll}{0,2})\.["'”’»)]*\K\s+(?![\p{Ll}»\s])"""
    r"""|[\p{STerm}--.]["'”’»)]*\K\s+(?![\p{Ll}»\s])"""
    r"|[。！？]++[”」』]?+\K",
    regex.VERSION1,
)
_MAY_HOLD_SENTENCES = regex.compile(r"\p{STerm}.")
_CUTS = [
    regex.compile(r"(?<=\p{Terminal_Punctuation})\s+|(?<=[，；：、])"),
    regex.compile(r"\s+"),
    regex.compile(r"(?=\P{M})"),
]
_NEEDS_NO_SPACE = regex.compile(r"[\p{Han}\u3000-\u30ff\uff00-\uff65]")


def segments(line: str, vocabulary: Vocabulary, limit: int) -> list[list[int]]:
    """The ids of each part, none above `limit` tokens. A blank line has no parts."""
    sentences = _BETWEEN_SENTENCES.split(line) if _MAY_HOLD_SENTENCES.search(line) else [line]
    return [ids for sentence in sentences for ids in _fit(sentence, vocabulary, limit)]


def rejoin(parts: list[str]) -> str:
    spaced = (part if _NEEDS_NO_SPACE.match(part[-1]) else part + " " for part in parts if part)
    return "".join(spaced).rstrip()


def _fit(text: str, vocabulary: Vocabulary, limit: int) -> Iterator[list[int]]:
    """Halve a sentence until it fits, so that no part is left as a stub."""
    ids = vocabulary.encode(text)
    if len(ids) > limit:
        for pattern in _CUTS:
            middle = pattern.finditer(text, len(text) // 4 + 1, len(text) * 3 // 4)
            if cuts := [match.end() for match in middle]:
                cut = min(cuts, key=lambda cut: abs(2 * cut - len(text)))
                yield from _fit(text[:cut], vocabulary, limit)
                yield from _fit(text[cut:], vocabulary, limit)
                return
    yield from (ids[start : start + limit] for start in range(0, len(ids), limit))
