"""Reads Toolbox (Shoebox) files with the Multi-Dictionary Formatter's backslash markers."""

from collections.abc import Iterator
from typing import NamedTuple

from anchorkit.dictionary.formats.records import Entry, Records, Request, Skip
from anchorkit.dictionary.glosses import interlinear_gloss, short_senses
from anchorkit.dictionary.languages import same_language
from anchorkit.text.lines import read_lines

_HEADWORDS = {"lx", "se"}  # An entry, and a subentry.
_OTHER_FORMS = {"lc", "va", "pl", "sg", "pdv"}  # Citation, variant, plural, singular, paradigm.
_SENSE_STARTS = {"sn", "ps"}


class Field(NamedTuple):
    line: int
    marker: str
    pieces: list[str]  # A field goes on until the next marker.

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.pieces).split())


def read(request: Request) -> Records:
    # Markers end in e for English, and in n for a national language that the file doesn't name.
    turned = same_language(request.source, "en")
    suffix = "e" if turned or same_language(request.target, "en") else "n"
    for headword, *fields in _entries(request):
        if _is_affix(headword.text):
            yield Skip(headword.line, "affix")
            continue
        forms = [field.text for field in fields if field.marker in _OTHER_FORMS]
        words = [headword.text, *(form for form in forms if not _is_affix(form))]
        yield Entry(headword.line, words, _glosses(fields, suffix)).turned(turned)


def _entries(request: Request) -> Iterator[list[Field]]:
    fields: list[Field] = []
    for number, line in enumerate(read_lines(request.path), 1):
        if line.lstrip().startswith("\\"):
            marker, *text = line.split(maxsplit=1)
            field = Field(number, marker[1:].lower(), text)
            if field.marker in _HEADWORDS:
                if fields:
                    yield fields
                fields = [field]
            elif fields:
                fields.append(field)
        elif fields:
            fields[-1].pieces.append(line)
    if fields:
        yield fields


def _is_affix(form: str) -> bool:
    return form.startswith(("-", "=")) or form.endswith(("-", "="))


def _glosses(fields: list[Field], suffix: str) -> list[str]:
    """Each sense's glosses and reversals or, if it has none, the short parts of its definition."""
    senses: list[tuple[list[str], list[str]]] = [([], [])]
    for field in fields:
        glosses, definitions = senses[-1]
        if field.marker in _SENSE_STARTS:
            senses.append(([], []))
        elif field.marker == "g" + suffix:
            glosses.append(interlinear_gloss(field.text))
        elif field.marker == "r" + suffix and field.text != "*":  # A star means "no reversal".
            glosses.append(field.text.replace("_", " "))
        elif field.marker == "d" + suffix:
            definitions += short_senses(field.text.removesuffix("."))
    return [text for glosses, rest in senses for text in (glosses if any(glosses) else rest)]
