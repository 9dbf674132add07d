"""Reduce the vectors of each text's tokens to one vector: in NumPy, or compiled when that pays.

Text ``i`` owns ``table[rows[bounds[i]:bounds[i + 1]]]``. Every text is reduced on its own, and
both ways add the same numbers in the same order, so its vector is the same in any batch.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from skmeta._utils.compiled import kernel
from skmeta._utils.threads import for_each_block
from skmeta.text.pooling._bags import Bags
from skmeta.text.pooling._sums import RUN, dot, scale, sum_in_order, sum_rows

POOLINGS = ("mean", "min", "max")
SCALINGS = (None, "word", "dimension")
TEXTS_PER_BLOCK = 512

_NO_WEIGHTS = np.empty(0, np.float32)


@kernel
def weighted_means(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    unit_words: bool,
    out: np.ndarray,
    column: int,
) -> None:
    """Write each text's mean from ``out[:, column]`` on; no weights means weights of 1."""
    width = table.shape[1]
    spare = np.empty(width)
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        mean = out[text, column : column + width]
        sum_rows(table, rows[start:stop], weights[start:stop], unit_words, spare, mean)
        scale(mean, 1 / max(stop - start, 1))


@kernel
def divide_by_column_norms(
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


@divide_by_column_norms.in_python
def _(table: np.ndarray, rows: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    for vector, (start, stop) in zip(out, pairwise(bounds.tolist()), strict=True):
        squares = np.zeros(len(vector))
        for run in range(start, stop, RUN):
            vectors = table.take(rows[run : min(run + RUN, stop)], axis=0)
            sum_in_order(np.vstack([squares, np.square(vectors, dtype=np.float64)]), squares)
        vector /= np.sqrt(np.where(squares > 0, squares, 1))


@kernel
def extremes(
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


@extremes.in_python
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
    for direction, share in zip(components, shares, strict=True):
        vectors -= share * dot.plain(vectors, direction).astype(np.float32)[:, None] * direction


def seconds_saved(bags: Bags) -> float:
    """Return roughly how much longer NumPy takes than a kernel to reduce the bags."""
    return max(5e-6 * (len(bags) - 4) + 3e-10 * len(bags.rows) * bags.table.shape[1], 0)


def pool(bags: Bags, pooling: str, out: np.ndarray, column: int, n_jobs: int | None) -> None:
    """Write each text's mean, minimum or maximum from ``out[:, column]`` on."""
    options: tuple[Any, ...]
    if pooling == "mean":
        reduce, options = (
            weighted_means.compiled_or_plain(seconds_saved(bags)),
            (_NO_WEIGHTS, False),
        )
    else:
        reduce, options = extremes.compiled_or_plain(seconds_saved(bags)), (pooling == "max",)

    def pool_block(block: slice) -> None:
        bounds = bags.bounds[block.start : block.stop + 1]
        reduce(bags.table, bags.rows, bounds, *options, out[block], column)

    for_each_block(pool_block, len(bags), TEXTS_PER_BLOCK, n_jobs)
