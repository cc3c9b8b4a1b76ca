"""Checks what an analysis was given."""

from collections.abc import Mapping
from pathlib import Path

from anchorkit.errors import InputError
from anchorkit.text.languages import checked_code
from anchorkit.text.lines import PathLike, open_bytes
from anchorkit.text.survey import Survey


def survey_texts(text: Mapping[str, PathLike]) -> dict[str, Survey]:
    if len({checked_code(code).lower() for code in text}) != 2 or len(text) != 2:
        raise InputError("Give a text in each of two languages: --text fr=FILE --text en=FILE.")
    for path in text.values():
        with open_bytes(path):
            if not Path(path).is_file():
                raise InputError(f"{path}: a text is read twice. Give a file, not a pipe.")
    if Path.samefile(*map(Path, text.values())):
        raise InputError("The two texts are the same file. Give one for each language.")
    return {code: Survey.of_file(path) for code, path in text.items()}
