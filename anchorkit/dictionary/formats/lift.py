"""Reads LIFT, the XML that FieldWorks, WeSay and The Combine export."""

import re

from anchorkit.dictionary.formats.markup import Element, elements, text_of
from anchorkit.dictionary.formats.records import Entry, Records, Request, Skip
from anchorkit.dictionary.glosses import interlinear_gloss, short_senses
from anchorkit.dictionary.languages import same_language

_NOT_SPELLING = re.compile("fonipa|audio")  # Writing systems for phonetics and recordings.
_PRIVATE_CODE = re.compile(r"q[a-t][a-z]\b|x-")  # For a language with no code of its own.
_BOUND = re.compile("fix|clitic")
_INFLECTION_FIELDS = {"plural", "singular"}


def read(request: Request) -> Records:
    for entry in elements(request, "entry"):
        morph_type = entry.xpath("string(trait[@name='morph-type']/@value)")
        if entry.get("dateDeleted"):
            yield Skip(entry.sourceline, "deleted")
        elif _BOUND.search(morph_type):
            yield Skip(entry.sourceline, "affix")
        else:
            yield _entry(request, entry)


def _entry(request: Request, entry: Element) -> Entry | Skip:
    # Where there is a citation form, the lexical unit is a bare root.
    forms = entry.xpath("citation/form[normalize-space()]") or entry.xpath(
        "lexical-unit/form | variant/form"
    )
    for field in entry.iterchildren("field"):
        if field.get("type", field.get("name", "")).lower() in _INFLECTION_FIELDS:
            forms += field.findall("form")
    forms = [form for form in forms if not _NOT_SPELLING.search(form.get("lang", ""))]
    language = forms[0].get("lang", "") if forms else ""
    if not language or _PRIVATE_CODE.match(language):
        turned = bool(_glosses(entry, request.source)) and not _glosses(entry, request.target)
    elif same_language(language, request.source) or same_language(language, request.target):
        turned = not same_language(language, request.source)
    else:
        return Skip(entry.sourceline, f"in another language ({language})")
    words = [_text(form) for form in forms if same_language(form.get("lang", ""), language)]
    words = [word for word in words if any(map(str.isalpha, word))]  # "=" means the same again.
    glosses = _glosses(entry, request.source if turned else request.target)
    return Entry(entry.sourceline, words, glosses).turned(turned)


def _glosses(entry: Element, language: str) -> list[str]:
    def texts(sense: Element, path: str) -> list[str]:
        forms = sense.xpath(path)
        return [_text(form) for form in forms if same_language(form.get("lang", ""), language)]

    found: list[str] = []
    for sense in entry.iter("sense", "subsense"):
        glosses = [*map(interlinear_gloss, texts(sense, "gloss")), *texts(sense, "reversal/form")]
        definitions = [
            part for text in texts(sense, "definition/form") for part in short_senses(text)
        ]
        found += glosses if any(glosses) else definitions
    return found


def _text(form: Element) -> str:
    return text_of(form, without=("annotation",))
