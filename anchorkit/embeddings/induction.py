"""Reads a dictionary off word vectors that share a space."""

from anchorkit.dictionary.entries import Dictionary
from anchorkit.embeddings.csls import nearest
from anchorkit.embeddings.vectors import WordVectors, is_word

MAX_ENTRIES = 5000  # Rarer words have vectors too noisy to match.


def induce_dictionary(
    source: WordVectors, target: WordVectors, languages: tuple[str, str]
) -> Dictionary:
    """The nearest word by CSLS for each of the commonest source words, in that order."""
    source, target = source.where(is_word), target.where(is_word)
    _, found = nearest(source.vectors[:MAX_ENTRIES], target.vectors[:MAX_ENTRIES], 1)
    translations = [target.words[row] for row in found[:, 0].tolist()]
    return Dictionary(*languages, list(zip(source.words, translations, strict=False)))
