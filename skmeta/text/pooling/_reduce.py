"""Reduce the vectors of each text's tokens to one vector: in NumPy, or compiled when that pays.

Text ``i`` owns ``table[rows[bounds[i]:bounds[i + 1]]]``. Every text is reduced on its own, so
its vector does not depend on its batch.
"""

from itertools import pairwise

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta._utils.compiled import kernel
from skmeta._utils.threads import for_each_block
from skmeta.text.pooling._bags import Bags
from skmeta.text.pooling._sums import RUN, dot, sparse_sums, weighted_means

POOLINGS = ("mean", "min", "max")
SCALINGS = (None, "word", "dimension")
TEXTS_PER_BLOCK = 512

_NO_WEIGHTS = np.empty(0, np.float32)


@kernel
def _divide_by_lengths(table: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    for token in range(len(rows)):
        length = np.sqrt(dot(table[rows[token]], table[rows[token]]))
        weights[token] = weights[token] / length if length > 0 else 0


@_divide_by_lengths.in_python
def _(table: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    used, places = np.unique(rows, return_inverse=True)
    lengths = np.linalg.norm(table[used].astype(np.float64), axis=1)
    weights /= np.where(lengths > 0, lengths, np.inf)[places]


@kernel
def _divide_by_column_norms(
    table: np.ndarray, rows: np.ndarray, bounds: np.ndarray, out: np.ndarray
) -> None:
    """Divide each text's vector by the length of each dimension across the text's tokens."""
    squares = np.empty(table.shape[1])
    for text in range(len(bounds) - 1):
        squares[:] = 0
        for token in range(bounds[text], bounds[text + 1]):
            vector = table[rows[token]]
            for at in range(len(squares)):
                squares[at] += np.float64(vector[at]) * np.float64(vector[at])
        for at in range(len(squares)):
            if squares[at] > 0:
                out[text, at] /= np.sqrt(squares[at])


@_divide_by_column_norms.in_python
def _(table: np.ndarray, rows: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    used, places = np.unique(rows, return_inverse=True)
    squares = np.square(table[used], dtype=np.float64)
    squares = sparse_sums(Ragged(places, bounds), np.ones(len(rows)), squares)
    out /= np.sqrt(np.where(squares > 0, squares, 1))


@kernel
def _extremes(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    largest: bool,
    out: np.ndarray,
    column: int,
) -> None:
    """Write each text's maximum or minimum from ``out[:, column]`` on."""
    width = table.shape[1]
    for text in range(len(bounds) - 1):
        best = out[text, column : column + width]
        best[:] = 0
        for token in range(bounds[text], bounds[text + 1]):
            vector = table[rows[token]]
            if token == bounds[text]:
                for at in range(width):
                    best[at] = vector[at]
            elif largest:
                for at in range(width):
                    best[at] = vector[at] if vector[at] > best[at] else best[at]
            else:
                for at in range(width):
                    best[at] = vector[at] if vector[at] < best[at] else best[at]


@_extremes.in_python
def _(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    largest: bool,
    out: np.ndarray,
    column: int,
) -> None:
    extreme = np.maximum if largest else np.minimum
    bests = out[:, column : column + table.shape[1]]
    for best, (start, stop) in zip(bests, pairwise(bounds.tolist()), strict=True):
        best[:] = table[rows[start]] if stop > start else 0
        for run in range(start, stop, RUN):
            extreme(best, extreme.reduce(table[rows[run : min(run + RUN, stop)]]), out=best)


@kernel
def remove_components(vectors: np.ndarray, components: np.ndarray, shares: np.ndarray) -> None:
    """Take from each vector a share of its projection on each of some orthonormal components."""
    for row in range(len(vectors)):
        for component in range(len(components)):
            vector, direction = vectors[row], components[component]
            length = shares[component] * np.float32(dot(vector, direction))
            for at in range(len(vector)):
                vector[at] -= length * direction[at]


@remove_components.in_python
def _(vectors: np.ndarray, components: np.ndarray, shares: np.ndarray) -> None:
    vectors -= (vectors @ components.T.astype(np.float64) * shares) @ components


def seconds_saved(bags: Bags) -> float:
    """Return roughly how much longer SciPy takes than a kernel to add up the bags."""
    return 1e-5 + 3e-10 * len(bags.rows) * bags.table.shape[1]


def average(
    bags: Bags, weights: np.ndarray, scaling: str | None, out: np.ndarray, column: int = 0
) -> None:
    """Write each text's weighted mean, with one of ``SCALINGS``. It may change the weights."""
    tokens, seconds = (bags.table, bags.rows, bags.bounds), seconds_saved(bags)
    if scaling == "word":
        _divide_by_lengths.compiled_or_plain(seconds)(bags.table, bags.rows, weights)
    if not weighted_means.compiled_or_plain(seconds)(*tokens, weights, out, column):
        raise ValueError("A text's sum is too large for float32. Scale the vectors down.")
    if scaling == "dimension":
        _divide_by_column_norms.compiled_or_plain(3 * seconds)(*tokens, out)


def pool(bags: Bags, pooling: str, out: np.ndarray, column: int, n_jobs: int | None) -> None:
    """Write each text's mean, minimum or maximum from ``out[:, column]`` on."""

    def pool_block(block: slice) -> None:
        part = bags[block]
        if pooling == "mean":
            average(part, _NO_WEIGHTS, None, out[block], column)
        else:
            extremes = _extremes.compiled_or_plain(5e-6 * len(part) + seconds_saved(part))
            extremes(part.table, part.rows, part.bounds, pooling == "max", out[block], column)

    for_each_block(pool_block, len(bags), TEXTS_PER_BLOCK, n_jobs)
