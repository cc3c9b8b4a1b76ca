"""Reads the description of a run from a TOML file."""

import sys
from pathlib import Path
from typing import Any

from anchorkit.errors import InputError
from anchorkit.text.lines import PathLike, read_lines

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_PATHS = ("out", "pretrained")
_TABLES_OF_PATHS = ("text", "dictionaries", "dev", "parallel", "pretrain_text")
_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys((*_TABLES_OF_PATHS, "overrides"), (dict,)),
    **dict.fromkeys((*_PATHS, "method", "pretrain", "embeddings", "recipe", "preset"), (str,)),
    **dict.fromkeys(("minutes", "dictionary_share"), (float, int)),
    **dict.fromkeys(("steps", "seed"), (int,)),
    "device": (str,),
}
_NAMES = {dict: "a table", str: "text in quotes", float: "a number", int: "a whole number"}


def read_run(path: PathLike) -> dict[str, Any]:
    """The arguments for `train`. Paths in the file start from the folder that it is in."""
    run = parse_toml("\n".join(read_lines(path)), str(path))

    def located(key: str, value: object) -> Path:
        if not isinstance(value, str):
            raise InputError(f"{path}: {key} must be a path in quotes, not {value!r}.")
        return Path(path).parent / Path(value).expanduser()

    for key, value in run.items():
        if key not in _KINDS:
            raise InputError(f"{path}: there is no option {key!r}. Use {', '.join(_KINDS)}.")
        if type(value) not in _KINDS[key]:
            raise InputError(f"{path}: {key} must be {_NAMES[_KINDS[key][0]]}, not {value!r}.")
        if key in _PATHS:
            run[key] = located(key, value)
        for name, entry in value.items() if key in _TABLES_OF_PATHS else ():
            if name in _KINDS:
                raise InputError(f"{path}: {name} is under [{key}]. Move it above the first table.")
            if key == "dictionaries" and isinstance(entry, list):
                value[name] = [located(f"{key}.{name}", item) for item in entry]
            else:
                value[name] = located(f"{key}.{name}", entry)
    return run


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: this isn't valid TOML: {error}.") from None
