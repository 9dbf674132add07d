"""Texts and pairs of texts to vectors."""
