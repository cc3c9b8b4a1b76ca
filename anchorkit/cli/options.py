"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from anchorkit.errors import InputError

Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Input = Annotated[Path | None, Option("--input", help="Read this file and not stdin.")]
Output = Annotated[Path | None, Option("--output", help="Write this file and not stdout.")]
Threads = Annotated[int | None, Option(min=1, help="By default OMP_NUM_THREADS, or every core.")]


def named_files(values: list[str] | None, flag: str, example: str) -> dict[str, Path]:
    """Read the values of a repeated `--flag NAME=FILE`."""
    files: dict[str, Path] = {}
    for value in values or []:
        name, _, path = value.partition("=")
        if not name or not path:
            raise InputError(f"{flag} {value}: name the language too, as in {flag} {example}=FILE.")
        if name in files:
            raise InputError(f"{flag} names {name} twice. Join the two files into one.")
        files[name] = Path(path).expanduser()  # A shell leaves a ~ after = as it is.
    return files


def dictionary_files(values: list[str] | None, flag: str = "--dictionary") -> dict[str, list[Path]]:
    """Read the values of `--dictionary`, which may name one direction several times."""
    files: dict[str, list[Path]] = {}
    for value in values or []:
        [(pair, path)] = named_files([value], flag, "fr-en").items()
        files.setdefault(pair, []).append(path)
    return files


def check_outputs(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    """Before the work, which may be long."""
    read = {path.resolve() for path in inputs if path != Path("-")}
    written = set()
    for path in filter(None, outputs):
        if path.resolve() in read:
            raise InputError(f"{path}: this is one of the inputs. Write to another file.")
        if path.resolve() in written:
            raise InputError(f"{path}: this file is named twice. Write to another file.")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path}: can't write it. Name a file in a folder that exists.")
        written.add(path.resolve())
