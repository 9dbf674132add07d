"""Vectors for any word, from its character n-grams."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from skmeta._utils.strings import read_only
from skmeta._utils.threads import for_each_block
from skmeta.embedding._vocabulary import as_word_list
from skmeta.formats import Hashing, Ngrams, cast, check_dtype, first_non_finite


def copy_matrix(values: ArrayLike, dtype: DTypeLike, name: str) -> np.ndarray:
    """Return a private copy of a matrix of real numbers, in which what overflows is infinite."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be dense rows of numbers, all as long: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers; got the type {array.dtype}.")
    if array.ndim != 2 or not array.shape[1]:
        raise ValueError(f"{name} must have the shape (n_rows, width); got {array.shape}.")
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(array, check_dtype(dtype), order="C")


class Subwords:
    """A hashed table of character n-grams. A word's vector is the mean of its n-grams' rows.

    Parameters
    ----------
    table : array-like of shape (n_buckets, width)
        The vectors that the n-grams are hashed to. They are copied.
    scheme : {"fasttext", "floret"}, default="fasttext"
        fastText hashes each n-gram once, by FNV-1a. floret (spaCy) hashes the whole word too,
        and gives each ``hash_count`` rows, by MurmurHash3.
    min_n, max_n : int
        The lengths of the n-grams, in characters.
    hash_count : int, default=1
        The rows for each n-gram, up to 4. Only for floret.
    hash_seed : int, default=0
        The seed of the hash function. Only for floret.
    bow, eow : str, default="<" and ">"
        The marks put before and after a word.
    dtype : {float16, float32, float64}, default=float32
        The type in which the table is kept.
    """

    def __init__(
        self,
        table: ArrayLike,
        *,
        scheme: str = "fasttext",
        min_n: int,
        max_n: int,
        hash_count: int = 1,
        hash_seed: int = 0,
        bow: str = "<",
        eow: str = ">",
        dtype: DTypeLike = np.float32,
    ) -> None:
        hashing = Hashing(scheme, min_n, max_n, hash_count, hash_seed, bow, eow)
        table = copy_matrix(table, dtype, "The n-gram table")
        if not len(table) or first_non_finite(table) is not None:
            raise ValueError("The n-gram table must have rows, and hold no NaN or infinity.")
        self._ngrams = Ngrams(read_only(table), hashing)

    @classmethod
    def wrap(cls, table: np.ndarray, **settings: Any) -> "Subwords":
        """Adopt a finite, C-ordered float table that nothing will write to, without a copy."""
        self = cls.__new__(cls)
        self._ngrams = Ngrams(read_only(table), Hashing(**settings))
        return self

    @property
    def table(self) -> np.ndarray:
        """The read-only array that n-grams are hashed to."""
        return self._ngrams.table

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that describe the hashing."""
        return asdict(self._ngrams.hashing)

    def vectors_of(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's vector; zeros for one that is too short to have an n-gram."""
        listed = as_word_list(words)
        width = self.table.shape[1]
        vectors = np.empty((len(listed), width), self.table.dtype)

        def fill(block: slice) -> None:
            sums, counts = self._ngrams.sum_vectors(listed[block])
            vectors[block] = cast(sums / np.maximum(counts, 1), vectors.dtype)

        for_each_block(fill, len(listed), min(max(2**19 // width, 1), 2048))
        return vectors

    def __getstate__(self) -> dict[str, Any]:
        return {"table": self.table, "settings": self.settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._ngrams = Ngrams(read_only(state["table"]), Hashing(**state["settings"]))

    def __repr__(self) -> str:
        hashing = self._ngrams.hashing
        lengths = f"{hashing.min_n} to {hashing.max_n} characters"
        return f"Subwords({len(self.table):,} {hashing.scheme} rows, {lengths})"
