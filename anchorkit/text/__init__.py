"""Lines, words, case, subwords and stored corpora."""
