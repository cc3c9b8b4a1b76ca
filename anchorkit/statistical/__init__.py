"""Statistical translation: language models, alignment, decipherment and decoding. No torch."""
