"""Splits a line into words and punctuation marks, and knows their case and spacing."""

from collections.abc import Iterable

import regex

# Scripts without spaces. Han has a segmenter. In the others each character is a word, and the
# dictionary's longest entry finds the real ones.
_UNSPACED = r"\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[\p{{Han}}{_UNSPACED}]]"
_ADDRESS = r"""[^\s<>"«»“”\p{Han}\u3000-\u303f\uff00-\uffef]"""
_WORD = regex.compile(
    rf"""
      (?i:https?://|www\.) {_ADDRESS}* [{_ADDRESS}--[.,;:!?'’)\]]]
    | [-+.{_LETTER}]{{1,64}}+ @ [-{_LETTER}]+ (?:\.[-{_LETTER}]+)+    # An e-mail address.
    | [@\#] {_LETTER}+
    | \d+ (?:[.,:]\d+)+
    | {_LETTER}+
    | \p{{Han}}+
    | (?![\s\x1c-\x1f]) . [\p{{M}}\p{{Emoji_Modifier}}]*
    """,
    regex.VERBOSE | regex.VERSION1,
)
_HAN = regex.compile(r"\p{Han}")
_BOTH_SIDES = rf"'’/\-\p{{Han}}{_UNSPACED}\u3000-\u303f\uff00-\uff65"
_GLUES_LEFT = regex.compile(rf"[\p{{Pe}}\p{{Terminal_Punctuation}}”%…{_BOTH_SIDES}]")
_GLUES_RIGHT = regex.compile(rf"[\p{{Ps}}“‘¿¡${_BOTH_SIDES}]")


def is_simple_word(text: str) -> bool:
    """A quick test that most words in Latin, Greek and Cyrillic pass, and nothing longer does."""
    return text.isalpha() and (text.isascii() or max(text) < "\u0530")


def split_words(text: str) -> list[str]:
    """Everything but the white space, in order."""
    if is_simple_word(text):
        return [text]
    words = _WORD.findall(text)
    if not _HAN.search(text):
        return words
    import rjieba

    return [part for word in words for part in (rjieba.cut(word) if _HAN.match(word) else [word])]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `split_words` starts and stops."""
    spans, stop = [], 0
    for word in split_words(text):
        start = text.index(word, stop)
        spans.append((start, stop := start + len(word)))
    return spans


def glues_left(word: str) -> bool:
    """Whether the word usually has no space before it."""
    return _GLUES_LEFT.match(word) is not None


def glues_right(word: str) -> bool:
    return _GLUES_RIGHT.match(word) is not None


def capitalise(word: str) -> str:
    return word[:1].title() + word[1:]


def uncased(word: str) -> str:
    """Lower case, unless that would lose a spelling such as McDonald."""
    lower = word.lower()
    return lower if word == lower or word in (capitalise(lower), lower.upper()) else word


def fold(text: str) -> str:
    """Remove the differences that a dictionary look-up ignores, one character at a time."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")


def word_key(word: str) -> str:
    """A phrase's key is its words' keys end to end.

    No space marks the start of a Han word, so that it doesn't matter where the segmenter cut.
    The range is the one that the anchor kernel can tell by a word's first byte.
    """
    return fold(word) if "\u4000" <= word[:1] <= "\u9fff" else " " + fold(word)


def phrase_key(words: Iterable[str]) -> str:
    return "".join(map(word_key, words))
