"""Downloads Multi30k and MUSE's dictionaries, and cuts them into the tasks of our figures."""

import gzip
import zlib
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

from anchorkit.errors import InputError, RunError
from anchorkit.files import make_folder, remove_drafts, replacing, write_bytes
from anchorkit.progress import Say, to_stderr
from anchorkit.text.lines import PathLike

MULTI30K = (
    "https://raw.githubusercontent.com/multi30k/dataset/"
    "a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
)
MUSE = "https://dl.fbaipublicfiles.com/arrival/dictionaries"
TERMS = """\
This data belongs to its makers, and is for non-commercial use only.
  Multi30k (Elliott et al. 2016, 2017) derives from Flickr30K, and is offered for non-commercial
  research and education: https://github.com/multi30k/dataset#use-of-the-data
  MUSE's dictionaries (Conneau et al. 2018) are under CC BY-NC 4.0:
  https://github.com/facebookresearch/MUSE"""

TASKS = {"multi30k-fr-en": "fr", "multi30k-de-en": "de"}
# How many lines each published file has.
SENTENCES = {"train": 29_000, "val": 1014, "test_2016_flickr": 1000}
ENTRIES = {"fr-en": 113_324, "en-fr": 113_286, "de-en": 101_997, "en-de": 101_931}
_PATIENCE = 60  # Seconds that a server may stay silent.


class Task(NamedTuple):
    """A task's files, as `train` takes them."""

    folder: Path
    text: dict[str, Path]
    dictionaries: dict[str, Path]
    dev: dict[str, Path]
    test: dict[str, Path]


class _Cut(NamedTuple):
    address: str
    lines: int  # In the published file.
    kept: slice = slice(None)


def download_task(
    name: str,
    out: PathLike,
    mirror: str | None = None,
    say: Say = to_stderr,
) -> Task:
    """Write the task into `out/name`. The same call completes one that was cut off.

    `mirror` is an address that holds all the published files, under their own names.
    """
    check_request([name], mirror)
    folder, codes = Path(out) / name, (TASKS[name], "en")
    text, dev, test = (
        {c: folder / f"{part}.{c}" for c in codes} for part in ("mono", "dev", "test")
    )
    pairs = "-".join(codes), "-".join(codes[::-1])
    task = Task(folder, text, {pair: folder / f"dict.{pair}.txt" for pair in pairs}, dev, test)

    say(TERMS)
    make_folder(store := Path(out) / "downloads")
    contents = {
        path: b"".join(line + b"\n" for line in _fetch(cut, store, say)[cut.kept])
        for path, cut in _cuts(task, mirror).items()
    }
    for path, content in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path} isn't the task's file. Move it away, or give another folder.")
    make_folder(folder)
    for path, content in contents.items():
        remove_drafts(path)
        if not path.exists():
            write_bytes(path, content)
    say(f"The task is in {folder}")
    return task


def check_request(names: list[str], mirror: str | None) -> None:
    if unknown := set(names) - set(TASKS):
        raise InputError(f"There is no task {min(unknown)!r}. Choose {' or '.join(TASKS)}.")
    if mirror is not None and not mirror.startswith(("https://", "http://", "file://")):
        raise InputError(f"The mirror {mirror!r} must start with https://, http:// or file://.")


def _cuts(task: Task, mirror: str | None) -> dict[Path, _Cut]:
    multi30k, muse = (mirror.rstrip("/"),) * 2 if mirror else (MULTI30K, MUSE)
    half, cuts = SENTENCES["train"] // 2, {}
    for code in task.text:
        train, val, test = (_Cut(f"{multi30k}/{s}.{code}.gz", n) for s, n in SENTENCES.items())
        # From different halves, so that neither text translates the other.
        own_half = slice(half) if code == "en" else slice(half, None)
        cuts[task.text[code]] = train._replace(kept=own_half)
        cuts |= {task.dev[code]: val, task.test[code]: test}
    for pair, path in task.dictionaries.items():
        cuts[path] = _Cut(f"{muse}/{pair}.txt", ENTRIES[pair])
    return cuts


def _fetch(cut: _Cut, store: Path, say: Say) -> list[bytes]:
    """A published file's lines. It is stored only once it has passed the checks."""
    path = store / Path(urlsplit(cut.address).path).name
    if path.exists():
        try:
            return _checked_lines(path.read_bytes(), cut)
        except ValueError as error:
            raise InputError(f"{path}: {error}. Remove it, and it is downloaded again.") from None
    say(f"Downloading {cut.address}")
    try:
        with urlopen(cut.address, timeout=_PATIENCE) as response:
            content = response.read()  # Raises if it is shorter than the server said.
        lines = _checked_lines(content, cut)
    except (OSError, HTTPException, ValueError) as error:
        raise RunError(
            f"{cut.address}: can't download it ({error}). Run the same command again, which "
            f"keeps the files that are whole, or save this one as {path} yourself."
        ) from None
    remove_drafts(path)
    with replacing(path, compress=False) as stream:
        stream.write(content)
    return lines


def _checked_lines(content: bytes, cut: _Cut) -> list[bytes]:
    if cut.address.endswith(".gz"):
        try:
            content = gzip.decompress(content)  # Checks the CRC and the length.
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"it isn't a whole gzip file: {error}") from None
        lines = content.rstrip(b"\r\n").splitlines()
    else:  # MUSE's files have a space or a tab between the two words.
        lines = [b" ".join(line.split()) for line in content.splitlines() if line.strip()]
    if len(lines) != cut.lines:
        raise ValueError(f"it has {len(lines):,} lines, not {cut.lines:,}")
    return lines
