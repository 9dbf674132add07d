"""Bytes to words and arrays, and back: one module for each file format."""

from skmeta.formats._errors import VectorFileError

__all__ = ["VectorFileError"]
