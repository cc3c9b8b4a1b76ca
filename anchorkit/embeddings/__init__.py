"""Vectors for pieces and words, and maps between two languages' vectors."""

from anchorkit.embeddings.induction import induce_dictionary
from anchorkit.embeddings.mapping import map_vectors
from anchorkit.embeddings.ppmi import ppmi_embeddings
from anchorkit.embeddings.vectors import WordVectors

__all__ = ["WordVectors", "induce_dictionary", "map_vectors", "ppmi_embeddings"]
