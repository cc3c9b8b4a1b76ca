"""Writes a dictionary as tab-separated text that reads back the same."""

import codecs
import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from anchorkit.dictionary.entries import Dictionary
from anchorkit.errors import InputError
from anchorkit.files import replacing
from anchorkit.text.lines import PathLike


def check_tsv_name(path: PathLike, notes: Mapping[str, Sequence[object]] | None = None) -> None:
    """`notes` are more columns, by their headings. They are for people, and aren't read back."""
    notes = notes or {}
    if Path(path).suffix.lower() in (".gz", ".bz2", ".csv", ".xlsx"):
        raise InputError(f"{path}: this will be plain tab-separated text. Name it .tsv.")


def write_tsv(
    dictionary: Dictionary, path: PathLike, notes: Mapping[str, Sequence[object]] | None = None
) -> None:
    """`notes` are more columns, by their headings. They are for people, and aren't read back."""
    notes = notes or {}
    check_tsv_name(path)
    try:
        with replacing(Path(path)) as stream:
            text = codecs.getwriter("utf-8")(stream)
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            writer.writerow([dictionary.source, dictionary.target, *notes])
            rows = zip(dictionary.pairs, *notes.values(), strict=True)
            writer.writerows([*pair, *cells] for pair, *cells in rows)
    except OSError as error:
        raise InputError(f"{path}: can't write it ({error.strerror}).") from None
