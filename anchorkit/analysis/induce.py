"""A dictionary from two texts alone."""

from collections.abc import Mapping

from anchorkit import embeddings
from anchorkit.analysis.inputs import survey_texts
from anchorkit.dictionary.entries import Dictionary
from anchorkit.text.lines import PathLike


def induce_dictionary(text: Mapping[str, PathLike], seed: int = 0) -> Dictionary:
    """Guess a dictionary from the first language of `{"fr": path, "en": path}` to the second."""
    surveys = survey_texts(text)
    source, target = surveys
    x, y = (embeddings.WordVectors.of_text(text[code], surveys[code], seed) for code in surveys)
    found = embeddings.induce_dictionary(
        *embeddings.map_vectors(x, y, None, seed), (source, target)
    )
    spellings = surveys[source].usual, surveys[target].usual
    pairs = [(spellings[0].get(a, a), spellings[1].get(b, b)) for a, b in found.pairs]
    return Dictionary(source, target, pairs)
