"""Reads Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from anchorkit.dictionary.formats.records import Records, Request, Skip
from anchorkit.dictionary.formats.table import SAMPLE_ROWS, Row, find_header, is_pair, read_table
from anchorkit.errors import InputError
from anchorkit.text.lines import open_bytes

MAX_WORKBOOK_BYTES = 256 << 20  # Unpacked.


def read(request: Request) -> Records:
    """Read the one sheet that has a table or, if there are more, those that have a header."""
    sheets = _open(request).worksheets
    tables = []
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
        part = replace(request, sheet=sheet.title) if len(sheets) > 1 else request
        if sample := list(islice(_rows(part, sheet), SAMPLE_ROWS)):
            has_pairs = any(is_pair(cells) for _, cells in sample)
            tables.append((part, sheet, has_pairs + bool(find_header(part, sample))))
    best = max((merit for *_, merit in tables), default=0)
    if best == 1 and len(rivals := [part.sheet for part, _, merit in tables if merit]) > 1:
        raise InputError(
            f"{request.path}: the sheets {', '.join(rivals)} could each be a dictionary. Head two "
            f'columns "{request.source}" and "{request.target}" in each one that is.'
        )
    for part, sheet, merit in tables:
        if merit < best:
            yield Skip(part.place(1), "another sheet")
        else:
            for record in read_table(part, _rows(part, sheet)):
                yield record._replace(line=part.place(record.line))


def _open(request: Request) -> Any:
    import openpyxl

    with open_bytes(request.path) as stream:
        packed = io.BytesIO(stream.read(MAX_WORKBOOK_BYTES))
    try:
        with zipfile.ZipFile(packed) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_WORKBOOK_BYTES:
            with warnings.catch_warnings():  # About styles and the like.
                warnings.simplefilter("ignore")
                return openpyxl.load_workbook(packed, read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever a damaged file happens to cause.
        raise _unreadable(request, error) from None
    raise InputError(
        f"{request.path}: the workbook unpacks to over {MAX_WORKBOOK_BYTES >> 20} MiB. "
        "Save the dictionary's sheet as CSV."
    )


def _rows(request: Request, sheet: Any) -> Iterator[Row]:
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_text(value) for value in values]
    except Exception as error:
        raise _unreadable(request, error) from None


def _text(value: object) -> str:
    if isinstance(value, bool):  # Excel turns the words true and false into these.
        return str(value).lower()
    return "" if value is None else str(value).strip()


def _unreadable(request: Request, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(
        f"{request.path}: can't read this as an Excel workbook ({reason}). Save it as .xlsx or "
        "UTF-8 CSV or, if it is a .zip, unpack it."
    )
