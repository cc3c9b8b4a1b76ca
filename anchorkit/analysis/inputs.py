"""Checks what an analysis was given."""

from collections.abc import Mapping
from pathlib import Path

from anchorkit.dictionary.direction import check_direction
from anchorkit.dictionary.entries import Dictionary
from anchorkit.dictionary.reading import read_dictionary
from anchorkit.errors import InputError
from anchorkit.text.languages import checked_code, split_pair
from anchorkit.text.lines import PathLike, open_bytes
from anchorkit.text.survey import Survey


def survey_texts(text: Mapping[str, PathLike]) -> dict[str, Survey]:
    two_languages(text)
    for path in text.values():
        with open_bytes(path):
            if not Path(path).is_file():
                raise InputError(f"{path}: a text is read twice. Give a file, not a pipe.")
    if Path.samefile(*map(Path, text.values())):
        raise InputError("The two texts are the same file. Give one for each language.")
    return {code: Survey.of_file(path) for code, path in text.items()}


def read_given(given: Mapping[str, PathLike], surveys: Mapping[str, Survey]) -> list[Dictionary]:
    """Read `{"fr-en": path}`, and check each file against the texts."""
    if not given:
        raise InputError("Give a dictionary, as in fr-en=FILE.")
    dictionaries = []
    for pair, path in given.items():
        languages = split_pair(pair)
        if not surveys.keys() <= set(languages):
            raise InputError(
                f"The dictionary {pair} doesn't match the text in {' and '.join(surveys)}. "
                "Use the same language codes for both."
            )
        dictionaries.append(read_dictionary(path, *languages))
        check_direction(dictionaries[-1], surveys, str(path))
    return dictionaries


def direction(files: Mapping[str, PathLike], to: str | None) -> tuple[str, str]:
    """The source and target language. Without `to`, they are in the order given."""
    first, second = two_languages(files)
    if to not in (None, first, second):
        raise InputError(f"The files are in {first} and {second}, so there is no going to {to!r}.")
    return (second, first) if to == first else (first, second)


def two_languages(files: Mapping[str, PathLike]) -> list[str]:
    if len({checked_code(code).lower() for code in files}) != 2 or len(files) != 2:
        raise InputError("Give a file in each of two languages, as in fr=FILE and en=FILE.")
    return list(files)
