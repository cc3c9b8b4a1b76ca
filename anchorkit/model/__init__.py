"""The Transformer and its folder format."""
