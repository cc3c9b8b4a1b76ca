"""How large dictionaries are, and how much of the texts they cover: the paper's Table 1."""

from collections.abc import Mapping
from typing import NamedTuple

from anchorkit.dictionary.coverage import Coverage
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.loading import Dictionaries, each_file, one_way, read_dictionaries
from anchorkit.errors import InputError
from anchorkit.text.lines import PathLike
from anchorkit.text.survey import Survey


class Covered(NamedTuple):
    entries: int
    pairs: int
    share: float  # Of the source text's running words, from 0 to 1.
    identical: float  # The part of that share whose translation is the word itself.


def dictionary_coverage(
    dictionaries: Dictionaries, text: Mapping[str, PathLike]
) -> dict[str, Covered]:
    """By direction, such as "fr-en", for each text. As in training, one dictionary serves both."""
    if not text:
        raise InputError("Give a text to cover, as in fr=FILE.")
    if not each_file(dictionaries):
        raise InputError("Give a dictionary, as in fr-en=FILE.")
    surveys = {code: Survey.of_file(path) for code, path in text.items()}
    given, rows = read_dictionaries(dictionaries, surveys), {}
    for source, survey in surveys.items():
        target = given[0].target if source == given[0].source else given[0].source
        dictionary = one_way(given, source, target)
        lexicon = Lexicon.choose(dictionary, survey, surveys.get(target))
        found = Coverage.of(lexicon, survey)
        shares = found.share, found.share_of(found.identical)
        rows[f"{source}-{target}"] = Covered(len(lexicon.anchors), len(dictionary.pairs), *shares)
    return rows
