"""One direction of a model as a CTranslate2 model. Using one needs no torch."""

from anchorkit.export.network import to_ctranslate2

__all__ = ["to_ctranslate2"]
