"""From a dictionary file to its anchors, in one call."""

from collections.abc import Iterable, Mapping

from anchorkit.dictionary.direction import check_direction
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.reading import read_dictionary
from anchorkit.errors import InputError
from anchorkit.text.languages import split_pair
from anchorkit.text.lines import PathLike
from anchorkit.text.survey import Survey


def load_lexicon(pair: str, path: PathLike, text: Mapping[str, PathLike]) -> Lexicon:
    languages = split_pair(pair)
    if unknown := set(text) - set(languages):
        raise InputError(
            f"The dictionary is {pair}, so a text in {min(unknown)} is of no use to it."
        )
    dictionary = read_dictionary(path, *languages)
    surveys = {code: Survey.of_file(file) for code, file in text.items()}
    check_direction(dictionary, surveys, str(path))
    return Lexicon.choose(dictionary, *map(surveys.get, languages))


def anchor(
    lines: Iterable[str],
    dictionary: Mapping[str, PathLike],
    text: Mapping[str, PathLike] | None = None,
) -> list[str]:
    """Replace the words that `{"fr-en": path}` covers. `text` decides among translations."""
    if isinstance(lines, str) or len(dictionary) != 1:
        raise InputError('Give anchor a list of lines and one dictionary, as in {"fr-en": path}.')
    [(pair, path)] = dictionary.items()
    return list(map(load_lexicon(pair, path, text or {}).anchor, lines))
