"""Claims the output folder for one run."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from anchorkit.errors import InputError

SCRATCH = ".anchorkit-work"


@contextmanager
def claim(out: Path) -> Iterator[Path]:
    """Yield a scratch folder inside `out`, which must be new or empty.

    A killed run's scratch doesn't count as work. A run that fails leaves no empty folder behind.
    """
    scratch, created = out / SCRATCH, not out.exists()
    try:
        if not created and set(os.listdir(out)) - {SCRATCH}:
            raise InputError(f"{out} already holds files. Give a new or empty folder.")
        scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(scratch / "lock")
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Give another folder.") from None
    except OSError as error:
        raise InputError(
            f"{out}: can't write there ({error.strerror}). Give another folder."
        ) from None
    try:
        yield scratch
    finally:
        lock.release()
        shutil.rmtree(scratch, ignore_errors=True)
        if created:
            with suppress(OSError):
                out.rmdir()  # Only if it is empty.
