"""The interface of every search back end."""

import sys
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from skmeta._utils.compiled import kernel
from skmeta._utils.strings import read_only
from skmeta._utils.validation import check_integer


@kernel(fastmath={"reassoc", "contract"})
def dot(left: np.ndarray, right: np.ndarray) -> float:
    """Sum in float64, so that once rounded to float32 the order of the terms is immaterial."""
    total = 0.0
    for at in range(len(left)):
        total += np.float64(left[at]) * np.float64(right[at])
    return total


@kernel
def _row_lengths(array: np.ndarray) -> np.ndarray:
    lengths = np.empty(len(array))
    for row in range(len(array)):
        lengths[row] = np.sqrt(dot(array[row], array[row]))
    return lengths


@kernel
def _unit_rows(array: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(array)):
        length = np.sqrt(dot(array[row], array[row]))
        scale = 1 / length if length > 0 else 0.0
        for at in range(array.shape[1]):
            out[row, at] = array[row, at] * scale


@_unit_rows.in_python
def _(array: np.ndarray, out: np.ndarray) -> None:
    lengths = np.sqrt(np.einsum("ij,ij->i", array, array, dtype=np.float64))
    with np.errstate(invalid="ignore"):
        np.multiply(
            array, 1 / np.where(lengths > 0, lengths, np.inf)[:, None], out, casting="unsafe"
        )


def as_matrix(array: ArrayLike) -> np.ndarray:
    """Return the read-only, contiguous float32 matrix that kernels take."""
    if hasattr(array, "toarray"):
        raise TypeError(
            "Expected dense vectors; got a sparse matrix. Reduce it first, as by TruncatedSVD, or "
            "pass its .toarray()."
        )
    matrix = np.ascontiguousarray(array, dtype=np.float32)
    if matrix.ndim != 2:
        raise ValueError(f"Expected a 2-D array with one vector in each row; got {matrix.shape}.")
    return read_only(matrix)


def row_lengths(array: ArrayLike) -> np.ndarray:
    """Return the Euclidean length of each row, in float64."""
    return _row_lengths(as_matrix(array))


def column_products(array: np.ndarray) -> np.ndarray:
    """Return ``array.T @ array`` in float64, at float32's speed but beyond its range."""
    # Scaling by a power of two changes no digit.
    scale = 2.0 ** int(np.clip(np.frexp(np.abs(array).max(initial=0))[1], -120, 120))
    scaled = array * np.float32(1 / scale)
    return (scaled.T @ scaled).astype(np.float64) * scale**2


def unit_rows(array: ArrayLike) -> np.ndarray:
    """Scale rows to unit length, so that inner products are cosines.

    Parameters
    ----------
    array : array-like of shape (n_rows, width)
        The vectors. Rows of zeros stay zero.

    Returns
    -------
    unit : ndarray of shape (n_rows, width)
        A float32 copy.

    Examples
    --------
    >>> from skmeta.neighbors import unit_rows
    >>> unit_rows([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]], dtype=float32)
    """
    matrix = as_matrix(array)
    unit = np.empty(matrix.shape, np.float32)
    # It compiles in a fifth of the usual time, once the compiler is there.
    seconds = 3e-9 * matrix.size * (5 if "numba" in sys.modules else 1)
    _unit_rows.compiled_or_plain(seconds)(matrix, unit)
    return unit


def check_finite(name: str, matrix: np.ndarray) -> None:
    """Raise on NaN or infinity, for which no order of neighbours exists."""
    bad = np.flatnonzero(~np.isfinite(row_lengths(matrix)))
    if len(bad):
        raise ValueError(f"Row {bad[0]} of {name} holds NaN or infinity. Drop or fill it first.")


class NeighborIndex(ABC):
    """Vectors prepared for search; :func:`build_index` makes one.

    Read more in :doc:`/large_builds`.

    Parameters
    ----------
    vectors : array-like of shape (n_vectors, width)
        The vectors to search among. They must not change afterwards.
    n_jobs : int, default=None
        The number of threads. None is every core that this process may use.
    among : ndarray of int, default=None
        The rows that may be found, in rising order. By default, all.
    """

    def __init__(
        self, vectors: ArrayLike, n_jobs: int | None = None, among: np.ndarray | None = None
    ) -> None:
        self.vectors = as_matrix(vectors)
        self.among = np.arange(len(self.vectors)) if among is None else among
        self.n_jobs = n_jobs
        check_finite("the vectors", self.vectors)

    def search(self, queries: ArrayLike, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Find the vectors that have the largest inner product with each query.

        Parameters
        ----------
        queries : array-like of shape (n_queries, width)
            The query vectors.
        k : int
            The number of neighbours, or all of the vectors if there are fewer.

        Returns
        -------
        scores : ndarray of shape (n_queries, k)
            The inner products, largest first.
        rows : ndarray of shape (n_queries, k)
            The rows of the neighbours.
        """
        check_integer("k", k)
        queries = as_matrix(queries)
        if queries.shape[1] != self.vectors.shape[1]:
            raise ValueError(
                f"The queries have {queries.shape[1]} dimensions, but the indexed vectors have "
                f"{self.vectors.shape[1]}. Search with vectors from the same space."
            )
        check_finite("the queries", queries)
        k = min(int(k), len(self.among))
        if k == 0 or len(queries) == 0:
            return np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
        return self._search(queries, k)

    @abstractmethod
    def _search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Search with checked queries, and ``1 <= k <= len(among)``."""
