"""How large dictionaries are, and how much of the texts they cover: the paper's Table 1."""

from collections.abc import Mapping
from typing import NamedTuple

from anchorkit.analysis.inputs import read_given
from anchorkit.dictionary.coverage import Coverage
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.errors import InputError
from anchorkit.text.lines import PathLike
from anchorkit.text.survey import Survey


class Covered(NamedTuple):
    entries: int
    pairs: int
    share: float  # Of the source text's running words, from 0 to 1.
    identical: float  # The part of that share whose translation is the word itself.


def dictionary_coverage(
    dictionaries: Mapping[str, PathLike], text: Mapping[str, PathLike]
) -> dict[str, Covered]:
    """By direction, such as "fr-en", for each text. As in training, one dictionary serves both."""
    if not text:
        raise InputError("Give a text to cover, as in fr=FILE.")
    surveys = {code: Survey.of_file(path) for code, path in text.items()}
    given = read_given(dictionaries, surveys)
    directions = {(d.source, d.target): d for d in [*(d.inverse() for d in given), *given]}
    rows = {}
    for code, survey in surveys.items():
        for (source, target), dictionary in directions.items():
            if source == code:
                lexicon = Lexicon.choose(dictionary, survey, surveys.get(target))
                found = Coverage.of(lexicon, survey)
                words = max(1, found.words)
                shares = (found.translated + found.identical) / words, found.identical / words
                sizes = len(lexicon.anchors), len(dictionary.pairs)
                rows[f"{source}-{target}"] = Covered(*sizes, *shares)
    return rows
