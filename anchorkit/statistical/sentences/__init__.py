"""Sentence alignment: which lines of a document and its translation belong together."""
