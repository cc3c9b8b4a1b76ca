"""Looks into dictionaries, word vectors and trained models."""
