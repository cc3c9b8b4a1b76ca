"""Reads what `train` was given, and refuses what would spoil the run."""

import random
import time
from dataclasses import dataclass, replace
from pathlib import Path

from anchorkit.dictionary.coverage import Coverage
from anchorkit.dictionary.direction import check_direction
from anchorkit.dictionary.entries import Dictionary
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.loading import each_file, one_way
from anchorkit.dictionary.reading import read_dictionary
from anchorkit.dictionary.trained import TrainedPairs
from anchorkit.errors import InputError
from anchorkit.pipeline.files import ByLanguage, Files
from anchorkit.pipeline.settings import Settings
from anchorkit.progress import Say
from anchorkit.report.facts import DevFacts, Facts, TextFacts
from anchorkit.text.languages import split_pair
from anchorkit.text.lines import PathLike
from anchorkit.text.parallel import read_parallel
from anchorkit.text.survey import Survey
from anchorkit.text.words import fold

Lines = dict[str, list[str]]

_READING_SHARE = 0.04  # Of the budget, for each text. Storing what was read takes a few times more.


@dataclass(frozen=True)
class Inputs:
    """Everything is keyed by language: for a dictionary or lexicon, the one it translates into."""

    paths: dict[str, PathLike]
    surveys: dict[str, Survey]
    dictionaries: dict[str, Dictionary]
    lexicons: dict[str, Lexicon]
    dev: Lines | None
    parallel: Lines | None
    pretrain_text: dict[str, tuple[PathLike, Survey]]
    pairs: TrainedPairs


def read_inputs(files: Files, settings: Settings, scratch: Path, say: Say) -> Inputs:
    """It leaves in `scratch` what the report will need, since a resumed run reads nothing."""
    listed = each_file(files.dictionaries) if settings.needs_dictionary else []
    if files.dictionaries and not listed:
        say(f"The method {settings.method} uses no dictionary.")
    given = [read_dictionary(path, *split_pair(pair)) for pair, path in listed]
    dev = read_parallel(files.dev, "Dev") if files.dev else None
    parallel = read_parallel(files.parallel, "Parallel") if files.parallel else None

    def survey(path: PathLike, name: str) -> Survey:
        seconds = max(1, 60 * (settings.minutes or float("inf")) * _READING_SHARE)
        found = Survey.of_file(path, time.monotonic() + seconds)
        note = "" if found.complete else "; the budget leaves no time to read the rest"
        say(f"{name}: {found.lines:,} lines, {found.words:,} words and marks{note}")
        return found

    surveys = {code: survey(path, f"Text {code}") for code, path in files.text.items()}
    extra = {
        code: (path, survey(path, f"Pretraining text {code}"))
        for code, path in files.pretrain_text.items()
    }
    for dictionary, (_, path) in zip(given, listed, strict=True):
        check_direction(dictionary, surveys, str(path))
    samples = {code: found.sample for code, (_, found) in extra.items()}
    check_languages(files.pretrain_text, samples, surveys, "pretraining")
    check_languages(files.dev, dev or {}, surveys, "dev")
    check_languages(files.parallel, parallel or {}, surveys, "parallel")

    pairs = TrainedPairs.of(given)
    if settings.dictionary_share < 1:
        given = [_fraction(d, given[0].source, settings) for d in given]
    dictionaries, lexicons, texts = {}, {}, {}
    for source, target in zip(reversed(surveys), surveys, strict=True):
        dictionary = one_way(given, source, target)
        lexicon = Lexicon.choose(dictionary, surveys[source], surveys[target])
        dictionaries[target], lexicons[target] = dictionary, lexicon
        coverage = Coverage.of(lexicon, surveys[source])
        texts[source] = TextFacts.of(surveys[source], coverage)
        if given:
            inverted = all(d.source != source for d in given)
            say(f"{_describe(dictionary, lexicon, inverted)}; {coverage}")
            if not coverage.share:
                raise InputError(
                    f"{files.text[source]}: the dictionary has none of its words. Check that the "
                    "two are in the same language and spelling."
                )
    dev_facts = DevFacts.of(dev, surveys, parallel or {}).cut() if dev else None
    Facts({code: texts[code] for code in surveys}, dev_facts, of_the_run=True).save(scratch)
    return Inputs(dict(files.text), surveys, dictionaries, lexicons, dev, parallel, extra, pairs)


def _fraction(dictionary: Dictionary, language: str, settings: Settings) -> Dictionary:
    """Keep the pairs of a share of one language's words.

    They are the same words in both directions, and a larger share includes a smaller one's.
    """
    side = 0 if dictionary.source == language else 1
    pairs = [
        pair
        for pair in dictionary.pairs
        if random.Random(f"{settings.seed} {fold(pair[side])}").random() < settings.dictionary_share
    ]
    return replace(dictionary, pairs=pairs)


def check_languages(paths: ByLanguage, sides: Lines, surveys: dict[str, Survey], name: str) -> None:
    for language, lines in sides.items():
        words = Survey.of(lines[:20_000]).counts
        known = {
            code: sum(words[w] for w in words.keys() & s.counts.keys())
            for code, s in surveys.items()
        }
        if max(known.values()) > 1.2 * known[language]:
            raise InputError(
                f"{paths[language]}: it was given as {language}, but its words are those of the "
                f"other text. Swap the {name} files."
            )


def _describe(dictionary: Dictionary, lexicon: Lexicon, inverted: bool) -> str:
    name = f"{dictionary.source}-{dictionary.target}" + (" (inverted)" if inverted else "")
    skipped = f", rows skipped: {len(dictionary.skipped):,}" if dictionary.skipped else ""
    entries = f"{len(lexicon.anchors):,} entries, {len(dictionary.pairs):,} translations"
    return f"Dictionary {name}: {entries}{skipped}"
