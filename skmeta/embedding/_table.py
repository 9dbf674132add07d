"""The finished table of word vectors."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from skmeta._utils.strings import read_only
from skmeta.embedding._base import WordVectors
from skmeta.embedding._vocabulary import Vocabulary


class Embedding(WordVectors):
    """An immutable table of words and their vectors."""

    __iter__ = None

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        *,
        dtype: DTypeLike = np.float32,
        frequency_ordered: bool = True,
        subwords: Any = None,
    ) -> None:
        self._words = Vocabulary.from_words(words)
        self._vectors = read_only(np.ascontiguousarray(vectors, dtype=dtype))
        self._frequency_ordered = frequency_ordered
        self._subwords = subwords

    @property
    def words(self) -> Vocabulary:
        """The listed words, as a sequence of strings."""
        return self._words

    @property
    def vectors(self) -> np.ndarray:
        """The read-only array with one row for each word."""
        return self._vectors

    @property
    def width(self) -> int:
        """The number of dimensions of a vector."""
        return self._vectors.shape[1]

    @property
    def frequency_ordered(self) -> bool:
        """Whether frequent words come first, so that a word's rank tells its frequency."""
        return self._frequency_ordered

    @property
    def has_subwords(self) -> bool:
        """Whether words that are not listed get vectors from their character n-grams."""
        return self._subwords is not None

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(repr((self._vectors.shape, self._frequency_ordered)).encode())
        for array in (self._words.buffer, self._words.offsets, self._vectors):
            digest.update(array.data)
        return digest.hexdigest()

    def _take(self, rows: np.ndarray) -> np.ndarray:
        return self._vectors[rows]

    def _from_subwords(self, words: list[str]) -> np.ndarray:
        return self._subwords.vectors_of(words)

    def _mean_vector(self) -> np.ndarray:
        return self._vectors.mean(axis=0, dtype=np.float64).astype(self._vectors.dtype)

    def __getitem__(self, word: str) -> np.ndarray:
        return self.lookup([word])[0]
