"""Writes a file so that it is either whole or as it was."""

import bz2
import gzip
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

DRAFT = ".partial-"  # Starts the name of a file that is still being written.
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}


def open_by_suffix(path: Path, mode: str) -> IO[bytes]:
    """`fileinput.hook_compressed` would do, but before Python 3.11.3 it can fail on plain bytes."""
    return _OPENERS.get(path.suffix, open)(path, mode)


def is_ordinary(path: Path) -> bool:
    """Whether it is a file or could become one, and not a pipe, a device or a folder."""
    is_descriptor = path.parent in (Path("/dev"), Path("/dev/fd"))  # Even if it leads to a file.
    return not is_descriptor and (path.is_file() or not path.exists())


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A name that ends in .gz or .bz2 is compressed. A pipe or a device is only added to."""
    if not is_ordinary(path):
        with open(path, "ab") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f"{DRAFT}{os.getpid()}-{path.name}")
    try:
        with open_by_suffix(draft, "wb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
        with open(draft, "ab") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno and not error.filename:  # A failed write doesn't say which disk is full.
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Those that killed processes left. Nobody else may be writing `path`."""
    path = path.resolve()
    for draft in path.parent.glob(f"{DRAFT}*"):
        if draft.name.removeprefix(DRAFT).partition("-")[2] == path.name:
            draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    write_bytes(path, json.dumps(value, ensure_ascii=False, indent=indent).encode())
