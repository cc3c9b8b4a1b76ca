"""Turns what a dictionary says ("to seem, to look (like)") into words that can stand in a text."""

import re
import unicodedata
from itertools import product

from anchorkit.dictionary.languages import same_language

# In a format that mixes translations with definitions, anything longer is a definition.
MAX_TRANSLATION_WORDS = 4

_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|（[^（）]*）")
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SENSE_BREAK = re.compile(r"[;；؛|\n]|(?<!\S)\d[.)]\s")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、،]")
_SLASH = re.compile(r" / |(?<=[^\W\d]{2})/(?=[^\W\d]{2})")
_EDGES = " ,，、،:\u200b"
# "To" before one of these is a preposition: French "au" is "to the".
_INFINITIVE = re.compile(
    r"^(?:to (?!(?:the|an?|me|you|him|her|it|us|them|my|your|his|its|our|their|this|that|these"
    r"|those|whom?|which|what|where|some|\w+sel(?:f|ves))\b)(?=[a-z]))+"
)


def usable_pairs(word: str, gloss: str, source: str, target: str) -> list[tuple[str, str]]:
    """Every pair that an entry holds. Given one of its own results, this returns it unchanged."""
    pairs = [pair for both in product(_senses(word), _senses(gloss)) for pair in _expand(*both)]
    return [(_without_to(word, source), _without_to(gloss, target)) for word, gloss in pairs]


def short_senses(definition: str) -> list[str]:
    """The parts of a definition that are short enough to be translations."""
    parts = [part for sense in _senses(definition) for part in _COMMA.split(sense)]
    return [
        part.strip()
        for part in parts
        if len(part.strip().removeprefix("to ").split()) <= MAX_TRANSLATION_WORDS
    ]


def without_notes(text: str) -> str:
    count = 1
    while count:  # Notes can nest.
        text, count = _NOTE.subn("", text)
    return text


def _senses(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", without_notes(_INVISIBLE.sub("", text)))
    return _tidy(_SENSE_BREAK.split(text))


def _tidy(parts: list[str]) -> list[str]:
    return [text for part in parts if (text := " ".join(part.split()).strip(_EDGES))]


def _expand(word: str, gloss: str) -> list[tuple[str, str]]:
    """Split lists. A mark on both sides is part of a phrase: "oui, merci" is "yes, thanks"."""
    for split in (_COMMA.split, _alternatives):
        words, glosses = split(word), split(gloss)
        if (len(words) > 1) != (len(glosses) > 1):
            return [
                pair for both in product(_tidy(words), _tidy(glosses)) for pair in _expand(*both)
            ]
    return [(word, gloss)]


def _alternatives(text: str) -> list[str]:
    """Split "he/she", but neither "km/h" nor "there is/are", whose halves share a word."""
    return text.split(" / ") if " " in text else _SLASH.split(text)


def _without_to(text: str, language: str) -> str:
    if text.startswith("to ") and same_language(language, "en"):
        return _INFINITIVE.sub("", text)
    return text
