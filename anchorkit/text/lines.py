"""Reads UTF-8 lines, from plain or compressed files and from streams."""

import os
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

from anchorkit.errors import InputError
from anchorkit.files import open_by_suffix

PathLike = str | os.PathLike[str]

MAX_LINE_BYTES = 1 << 20
WINDOW = 16_384  # Lines that are worked on together.
_WINDOW_CHARACTERS = 2_000_000  # Bounds the memory when lines are paragraphs.


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a plain, .gz or .bz2 file. A failure to open or read it is an InputError."""
    try:
        with open_by_suffix(Path(path), "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path}: can't read it ({reason}). Check the path and the file."
        ) from None


def read_lines(path: PathLike) -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from stream_lines(stream, str(path))


def stream_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """Yield each line in NFC, without its ending. Only a newline ends a line."""
    for number, raw in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(raw) > MAX_LINE_BYTES:
            raise InputError(
                f"{name}:{number}: the line is longer than {MAX_LINE_BYTES:,} bytes. "
                "Put each sentence or paragraph on a line of its own."
            )
        try:
            line = raw.decode()
        except UnicodeDecodeError:
            line = "\0"
        if "\0" in line:  # UTF-16 without a byte order mark decodes, but is full of these.
            raise InputError(
                f"{name}:{number}: this isn't UTF-8 text. Save it as UTF-8, "
                "either plain or compressed as .gz or .bz2."
            )
        line = line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")
        yield unicodedata.normalize("NFC", line)


def windows(lines: Iterable[str], size: int = WINDOW) -> Iterator[list[str]]:
    window, characters = [], 0
    for line in lines:
        window.append(line)
        characters += len(line)
        if len(window) == size or characters > _WINDOW_CHARACTERS:
            yield window
            window, characters = [], 0
    if window:
        yield window


def encode_lines(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()


def check_rereadable(*paths: PathLike) -> None:
    """For texts that are read more than once. They must also be different files."""
    for path in paths:
        with open_bytes(path):
            if not os.path.isfile(path):
                raise InputError(f"{path}: a text is read twice. Give a file, not a pipe.")
    if len(paths) == 2 and os.path.samefile(*paths):
        raise InputError("The two texts are the same file. Give one for each language.")


def with_real_endings(lines: Iterable[str], name: str) -> Iterator[str]:
    """Refuse a text whose lines end in carriage returns alone, and so read as one sentence."""
    rest = iter(lines)
    first = list(islice(rest, 1))
    if first and "\r" in first[0].strip():
        raise InputError(
            f"{name}:1: lines end in a carriage return alone. Save it with LF or CRLF."
        )
    return chain(first, rest)
