"""Checks and reads what `train` was given, before any work starts."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from anchorkit.dictionary.coverage import Coverage
from anchorkit.dictionary.direction import check_direction
from anchorkit.dictionary.entries import Dictionary
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.reading import read_dictionary
from anchorkit.errors import InputError
from anchorkit.text.languages import checked_code, split_pair
from anchorkit.text.lines import PathLike, open_bytes, read_lines
from anchorkit.text.survey import Survey


@dataclass(frozen=True)
class Inputs:
    """Everything is keyed by language. A lexicon's is the one that it translates into."""

    paths: dict[str, PathLike]
    surveys: dict[str, Survey]
    lexicons: dict[str, Lexicon]
    dev: dict[str, list[str]] | None


def read_inputs(
    text: Mapping[str, PathLike],
    dictionaries: Mapping[str, PathLike],
    dev: Mapping[str, PathLike] | None,
    seconds_per_text: float,
    say: Callable[[str], None],
) -> Inputs:
    _check_languages(text, dictionaries, dev)
    for path in text.values():
        with open_bytes(path):
            if not Path(path).is_file():
                raise InputError(f"{path}: training reads a text twice. Give a file, not a pipe.")
    if Path.samefile(*map(Path, text.values())):
        raise InputError("The two texts are the same file. Give one for each language.")
    given = [read_dictionary(path, *split_pair(pair)) for pair, path in dictionaries.items()]
    dev_lines = _read_dev(dev) if dev else None

    surveys = {}
    for language, path in text.items():
        survey = surveys[language] = Survey.of_file(path, time.monotonic() + seconds_per_text)
        note = "" if survey.complete else "; the budget leaves no time to read the rest"
        say(f"Text {language}: {survey.lines:,} lines, {survey.words:,} words and marks{note}")

    for dictionary, path in zip(given, dictionaries.values(), strict=True):
        check_direction(dictionary, surveys, str(path))
    if dev and dev_lines:
        _check_dev_languages(dev, dev_lines, surveys)
    lexicons = {}
    for dictionary in given if len(given) == 2 else [given[0], given[0].inverse()]:
        source, target = surveys[dictionary.source], surveys[dictionary.target]
        lexicon = lexicons[dictionary.target] = Lexicon.choose(dictionary, source, target)
        inverted = not any(dictionary is original for original in given)
        coverage = Coverage.of(lexicon, source)
        say(f"{_describe(dictionary, lexicon, inverted)}; {coverage}")
        if not coverage.translated + coverage.identical:
            raise InputError(
                f"{text[dictionary.source]}: the dictionary has none of its words. Check that the "
                "two are in the same language and spelling."
            )
    return Inputs(dict(text), surveys, {code: lexicons[code] for code in text}, dev_lines)


def _check_languages(
    text: Mapping[str, PathLike],
    dictionaries: Mapping[str, PathLike],
    dev: Mapping[str, PathLike] | None,
) -> None:
    if len({checked_code(code).lower() for code in text}) != 2 or len(text) != 2:
        raise InputError("Give a text in each of two languages: --text fr=FILE --text en=FILE.")
    first, second = text
    if not dictionaries:
        raise InputError(f"Give a dictionary: --dictionary {first}-{second}=FILE.")
    for pair in dictionaries:
        if set(split_pair(pair)) != set(text):
            raise InputError(
                f"The dictionary {pair} doesn't match the texts. "
                f"Name it {first}-{second} or {second}-{first}."
            )
    if dev and set(dev) != set(text):
        raise InputError(f"A dev set needs two files: --dev {first}=FILE --dev {second}=FILE.")


def _read_dev(paths: Mapping[str, PathLike]) -> dict[str, list[str]]:
    dev = {language: list(read_lines(path)) for language, path in paths.items()}
    first, second = dev.values()
    if len(first) != len(second) or not any(first) or not any(second):
        sizes = " and ".join(f"{paths[code]} has {len(lines)} lines" for code, lines in dev.items())
        raise InputError(f"{sizes}. Dev files need text that translates line for line.")
    return dev


def _check_dev_languages(
    paths: Mapping[str, PathLike], dev: dict[str, list[str]], surveys: dict[str, Survey]
) -> None:
    for language, lines in dev.items():
        words = Survey.of(lines).counts
        known = {
            code: sum(words[w] for w in words.keys() & s.counts.keys())
            for code, s in surveys.items()
        }
        if max(known.values()) > 1.2 * known[language]:
            raise InputError(
                f"{paths[language]}: it was given as {language}, but its words are those of the "
                "other text. Swap the dev files."
            )


def _describe(dictionary: Dictionary, lexicon: Lexicon, inverted: bool) -> str:
    name = f"{dictionary.source}-{dictionary.target}" + (" (inverted)" if inverted else "")
    skipped = f", {len(dictionary.skipped):,} rows skipped" if dictionary.skipped else ""
    entries = f"{len(lexicon.anchors):,} entries, {len(dictionary.pairs):,} translations"
    return f"Dictionary {name}: {entries}{skipped}"
