"""Checks what an analysis was given."""

from collections.abc import Mapping

from anchorkit.errors import InputError
from anchorkit.text.languages import two_languages
from anchorkit.text.lines import PathLike, check_rereadable
from anchorkit.text.survey import Survey


def survey_texts(text: Mapping[str, PathLike]) -> dict[str, Survey]:
    two_languages(text)
    check_rereadable(*text.values())
    return {code: Survey.of_file(path) for code, path in text.items()}


def direction(
    files: Mapping[str, PathLike], to: str | None, flag: str = "--text"
) -> tuple[str, str]:
    """The source and target language. Without `to`, they are in the order given."""
    first, second = two_languages(files, flag)
    if to not in (None, first, second):
        raise InputError(f"The files are in {first} and {second}, so there is no going to {to!r}.")
    return (second, first) if to == first else (first, second)
