"""Reads TEI dictionaries, as FreeDict publishes them."""

import re

from anchorkit.dictionary.formats.markup import Element, elements, name_of, text_of
from anchorkit.dictionary.formats.records import Entry, Records, Request
from anchorkit.dictionary.glosses import short_senses
from anchorkit.dictionary.languages import language_names

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_TEXT = ("note", "usg", "gramGrp", "xr", "cit", "sense", "def", "form", "trans", "etym", "lbl")
# FreeDict explains a plural as "Plural of WORD: 1. gloss, gloss. See also: WORD".
_FORM_OF = re.compile(r"\w+ of [^:]+:(.*?)(?:\.? See also|$)")


def read(request: Request) -> Records:
    titled: list[str | None] = [None, None]
    for element in elements(request, "titleStmt", "entry"):
        if name_of(element) == "titleStmt":
            titled = titled if any(titled) else _title_languages(element)
            continue
        spellings = element.findall("{*}form//{*}orth")
        quotes = [
            quote
            for citation in element.iter("{*}cit")
            if citation.get("type", "").startswith("trans")
            and name_of(citation.getparent()) != "cit"
            for quote in citation.iterchildren("{*}quote", "{*}form")
        ] + element.findall(".//{*}trans/{*}tr")
        entry = Entry(
            element.sourceline,
            [text_of(spelling, _NOT_TEXT) for spelling in spellings],
            [text_of(quote, _NOT_TEXT) for quote in quotes] or _definitions(element),
        )
        first, second = _language(spellings) or titled[0], _language(quotes) or titled[1]
        yield entry.turned(request.is_turned(entry.line, first, second))


def _title_languages(statement: Element) -> list[str | None]:
    """FreeDict's titles start with the languages: "French-English FreeDict Dictionary"."""
    title = statement.findtext("{*}title", "").casefold()
    match = re.match(r"\s*(\w+) ?[-–] ?(\w+)", title)
    return [language_names("en").get(name) for name in match.groups()] if match else [None, None]


def _language(found: list[Element]) -> str | None:
    """Outer elements don't count: they give the language that the notes are written in."""
    return (found[0].get(_LANGUAGE) or found[0].getparent().get(_LANGUAGE)) if found else None


def _definitions(entry: Element) -> list[str]:
    """Older files keep their translations in <def>, or straight in <sense>."""
    texts = [text_of(element, _NOT_TEXT) for element in entry.iter("{*}def", "{*}sense")]
    for note in entry.iterfind(".//{*}sense/{*}note[@type='def']"):
        if match := _FORM_OF.match(text_of(note, _NOT_TEXT)):
            texts.append(match[1])
    return [sense for text in texts for sense in short_senses(text)]
