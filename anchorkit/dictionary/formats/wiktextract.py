"""Reads Wiktextract's JSON lines (kaikki.org): glosses, inflected forms and translation tables."""

import json
import re
from typing import Any

from anchorkit.dictionary.formats.records import Entry, Records, Request, Skip
from anchorkit.dictionary.glosses import short_senses
from anchorkit.dictionary.languages import same_language
from anchorkit.text.lines import read_lines

Json = dict[str, Any]

# Items of "forms" with these tags are other words, or no words at all.
# fmt: off
_NOT_INFLECTIONS = {
    "table-tags", "inflection-template", "class", "classifier", "auxiliary", "romanization",
    "transliteration", "multiword-construction", "diminutive", "augmentative", "abbreviation",
    "error-unrecognized-form",
}
# fmt: on
_AFFIXES = {"prefix", "suffix", "infix", "interfix", "circumfix", "affix"}
_ARTICLE = re.compile(r"^(?:an?|the) (?=\S)", re.IGNORECASE)
_STRESS_MARK = re.compile("(?<=[\u0400-\u04ff])\u0301")  # Running Cyrillic text has none.


def read(request: Request) -> Records:
    for number, line in enumerate(read_lines(request.path), 1):
        if not line.strip():
            yield Skip(number, "blank")
            continue
        try:
            record = _record(request, number, json.loads(line))
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            raise request.error(
                number,
                "this isn't a Wiktextract entry. Each line must be one whole JSON object, with "
                '"word", "lang_code" and "senses".',
            ) from None
        yield record


def _record(request: Request, line: int, entry: Json) -> Entry | Skip:
    if "redirect" in entry:
        return Skip(line, "redirect")
    language = entry["lang_code"]
    turned = not same_language(language, request.source)
    if turned and not same_language(language, request.target):
        return Skip(line, f"in another language ({language})")
    if entry.get("pos") in _AFFIXES:
        return Skip(line, "affix")
    other = request.source if turned else request.target
    senses = entry.get("senses") or []
    glosses = [
        _STRESS_MARK.sub("", translation.get("word") or "")
        for part in [entry, *senses]
        for translation in part.get("translations") or []
        if same_language(translation.get("lang_code") or translation.get("code") or "", other)
    ]
    if same_language(other, "en") and _is_from_english_edition(entry):
        glosses += [gloss for sense in senses for gloss in _glosses(entry, sense)]
    return Entry(line, [entry["word"].strip(), *_inflections(entry)], glosses).turned(turned)


def _is_from_english_edition(entry: Json) -> bool:
    """Other editions gloss in their own language. They title parts of speech or aren't in Latin."""
    return "pos_title" not in entry and (entry.get("lang") or "")[:1] < "\u0370"


def _glosses(entry: Json, sense: Json) -> list[str]:
    if sense.get("form_of") or sense.get("alt_of") or not sense.get("glosses"):
        return []
    definition = sense["glosses"][-1]  # The ones before it belong to broader senses.
    if definition.startswith("Used ") or definition.endswith(":"):
        return []
    glosses = short_senses(definition.removesuffix("."))
    return [_ARTICLE.sub("", gloss) for gloss in glosses] if entry.get("pos") == "noun" else glosses


def _inflections(entry: Json) -> list[str]:
    return [
        _STRESS_MARK.sub("", form["form"])
        for form in entry.get("forms") or []
        if _NOT_INFLECTIONS.isdisjoint(form.get("tags") or [])
        and form.get("form")
        # A longer form has an auxiliary, an article or a remark in it.
        and form["form"].count(" ") == entry["word"].count(" ")
    ]
