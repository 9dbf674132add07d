"""The table of word vectors, and its vocabulary."""

from skmeta.embedding._table import Embedding

__all__ = ["Embedding"]
