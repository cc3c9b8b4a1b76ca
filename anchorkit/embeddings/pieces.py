"""Carries vectors for words over to the pieces that spell them."""

import torch
from torch import Tensor

from anchorkit.embeddings.vectors import WordVectors
from anchorkit.text.survey import Survey
from anchorkit.text.vocabulary import Vocabulary


def piece_vectors(languages: list[tuple[WordVectors, Survey]], vocabulary: Vocabulary) -> Tensor:
    """The mean vector of the running words that each piece is in, or 0. They share one space."""
    total = torch.zeros(len(vocabulary), languages[0][0].vectors.shape[1])
    for words, survey in languages:
        spellings = vocabulary.encode_phrases(words.words)
        uses = [(piece, row) for row, word in enumerate(words.words) for piece in spellings[word]]
        pieces, rows = torch.tensor(uses).T
        counts = torch.tensor([survey.counts[word] for word in words.words])
        total.index_add_(0, pieces, (words.vectors * counts[:, None])[rows])
    return torch.nn.functional.normalize(total)
