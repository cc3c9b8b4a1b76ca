"""Searches for translations, and the engines that run the model for them."""
