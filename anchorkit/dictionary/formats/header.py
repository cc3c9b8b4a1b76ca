"""Recognises a table's header.

A row counts as a header only if its cells can't be translations of each other: they name two
different languages, or two different roles. So `en in` and `word mot` are entries.
"""

import re
from dataclasses import dataclass

from anchorkit.dictionary.formats.records import Request
from anchorkit.dictionary.languages import is_name_of, language_names, standard_code

# fmt: off
WORD_LABELS = {
    "source", "src", "word", "words", "headword", "term", "lemma", "lexeme", "entry", "original",
    "vernacular", "front", "mot", "terme", "wort", "palabra", "palavra", "слово", "词", "单词",
}
TRANSLATION_LABELS = {
    "target", "tgt", "trg", "translation", "translations", "gloss", "glosses", "meaning",
    "meanings", "equivalent", "back", "cible", "traduction", "übersetzung", "traducción",
    "tradução", "перевод", "翻译",
}
# fmt: on
# A column with this name holds the translations only if no other does.
DEFINITION_LABELS = {"definition", "définition"}
_FILLERS = {"language", "lang", "text", "phrase", "in", "or", "s"}
_LABELS = WORD_LABELS | TRANSLATION_LABELS | DEFINITION_LABELS | _FILLERS


@dataclass(frozen=True)
class Columns:
    source: list[int]
    target: list[int]


def header_columns(request: Request, line: int, cells: list[str]) -> Columns | None:
    """The columns that this row names, or None if it isn't a header."""
    labels = [_words(cell) for cell in cells]
    source, target = (
        _naming(request, language, cells) for language in (request.source, request.target)
    )
    if source and target and source != target:
        return Columns(source, target)

    words, translations = (
        [i for i in _labelled(labels, role) if i not in source + target]
        for role in (WORD_LABELS, TRANSLATION_LABELS)
    )
    translations = translations or _labelled(labels, DEFINITION_LABELS)
    if source or target:
        _refuse_third_language(request, line, cells)
    other = words[:1] if words and not translations else translations
    if words and translations:
        if not source and not target:
            return Columns(words[:1], translations)
        other = words[:1] if target else translations
    if source == target:
        return None
    if other and source != other != target:
        return Columns(source or other, target or other)
    # "English" is no word of the other language, so "English, Palula" is a header, backwards.
    filled = [i for i, cell in enumerate(cells) if cell]
    own_name = language_names(request.target).get(cells[filled[0]].casefold())
    if len(filled) == 2 and target == filled[:1] and own_name == standard_code(request.target):
        return Columns(filled[1:], target)
    return None


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", cell.casefold())


def _labelled(labels: list[list[str]], role: set[str]) -> list[int]:
    """The columns whose first label has this role: "Target word" is a translation."""
    return [
        i for i, words in enumerate(labels) if words and words[0] in role and set(words) <= _LABELS
    ]


def _naming(request: Request, language: str, cells: list[str]) -> list[int]:
    """The columns headed "fr", "French", "Mot (français)" or the like."""

    def is_name(text: str) -> bool:
        return is_name_of(language, text, request.source, request.target)

    def names_it(cell: str) -> bool:
        rest = [word for word in _words(cell) if word not in _LABELS]
        return is_name(cell) or (bool(rest) and all(map(is_name, rest)))

    named = [i for i, cell in enumerate(cells) if names_it(cell)]
    return [i for i in named if not DEFINITION_LABELS & set(_words(cells[i]))] or named


def _refuse_third_language(request: Request, line: int, cells: list[str]) -> None:
    codes = [language_names("en").get(cell.casefold()) for cell in cells]
    named = list(dict.fromkeys(code for code in codes if code))
    if len(named) > 1:
        request.is_turned(line, named[0], named[1])
