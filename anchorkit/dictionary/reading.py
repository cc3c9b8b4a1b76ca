"""Reads a dictionary file, whatever its format."""

import os
import re
from collections.abc import Callable
from itertools import product
from unicodedata import is_normalized

from anchorkit.dictionary.entries import Dictionary
from anchorkit.dictionary.formats import delimited, tei
from anchorkit.dictionary.formats.records import Entry, Records, Request, Skip
from anchorkit.dictionary.glosses import usable_pairs
from anchorkit.errors import InputError
from anchorkit.text.lines import PathLike, open_bytes

MAX_ENTRIES = 5_000_000  # Pairs and skipped lines together.

_XML = rb"\A\s*(<[?!](?s:.*?))?<"
# Each format is known by a pattern in its first bytes. Any other file is read as a table.
_FORMATS: list[tuple[bytes, Callable[[Request], Records]]] = [
    (_XML + rb"TEI\b", tei.read),
]


def read_dictionary(path: PathLike, source: str, target: str) -> Dictionary:
    """Read the pairs from `source` to `target`, turning a file that says it runs backwards."""
    request = Request(os.fspath(path), source, target)
    pairs: dict[tuple[str, str], None] = {}  # An ordered set.
    skipped: list[tuple[str, str]] = []
    for record in _reader(request)(request):
        if isinstance(record, Skip):
            skipped.append((f"{path}:{record.line}", record.reason))
        elif not _add_pairs(request, record, pairs):
            skipped.append((f"{path}:{record.line}", "no translation"))
        if len(pairs) + len(skipped) > MAX_ENTRIES:
            raise request.error(
                record.line,
                f"the dictionary has more than {MAX_ENTRIES:,} entries. Keep the commoner words.",
            )
    if not pairs:
        raise InputError(
            f"{path}: found no {source}-{target} entries. Check the file: in its simplest form, "
            "each line has a word, a tab and a translation."
        )
    return Dictionary(source, target, list(pairs), skipped)


def _reader(request: Request) -> Callable[[Request], Records]:
    with open_bytes(request.path) as stream:
        start = stream.read(1 << 16).removeprefix("\ufeff".encode())
    if not os.path.isfile(request.path):  # A pipe would have lost what was just read.
        raise InputError(f"{request.path}: this isn't a regular file. Save the dictionary first.")
    return next((read for sign, read in _FORMATS if re.search(sign, start)), delimited.read)


def _add_pairs(request: Request, entry: Entry, pairs: dict[tuple[str, str], None]) -> bool:
    found = False
    for word, gloss in product(entry.words, entry.glosses):
        if word.isalpha() and gloss.isalpha() and is_normalized("NFC", word + " " + gloss):
            pairs[word, gloss] = None  # Most are plain words, with nothing to clean.
            found = True
        else:
            for pair in usable_pairs(word, gloss, request.source, request.target):
                pairs[pair] = None
                found = True
    return found
