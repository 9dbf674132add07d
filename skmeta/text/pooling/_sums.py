"""The weighted sum of some rows of a table, which every mean and text vector is made from.

These are parts of kernels. Python runs their NumPy twins, which add the same numbers in the same
order. Only a dot product may be added in any order: in float64, which hides it from a float32.
"""

import math
from typing import Any

import numpy as np

from skmeta._utils.compiled import kernel
from skmeta._utils.threads import row_blocks

#: Sums move to float64 after this many rows, or a long text would lose precision.
RUN = 128

# Without reference counts, which threads would contend for at every row of the shared table.
_inlined = kernel(_nrt=False, forceinline=True)


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def dot(left: np.ndarray, right: np.ndarray) -> Any:
    """Return the dot product, as a float64."""
    total = np.float64(0)
    for at in range(len(left)):
        total += np.float64(left[at]) * np.float64(right[at])
    return total


@dot.in_python
def _(left: np.ndarray, right: np.ndarray) -> Any:
    return left.dot(right.astype(np.float64))


@_inlined
def scale(vector: np.ndarray, factor: float) -> None:
    """Multiply a vector in place."""
    for at in range(len(vector)):
        vector[at] *= np.float32(factor)


@scale.in_python
def _(vector: np.ndarray, factor: float) -> None:
    vector *= np.float32(factor)


def sum_in_order(vectors: np.ndarray, total: np.ndarray) -> None:
    """Add rows one by one."""
    np.add.reduce(vectors, out=total)
    if len(total) == 1 < len(vectors):  # NumPy has added a single column pairwise
        total[:] = vectors.cumsum()[-1]


@_inlined
def give_unit_length(vector: np.ndarray) -> None:
    """Divide a vector by its length in place, unless that is 0."""
    squared = dot(vector, vector)
    scale(vector, 1 / math.sqrt(squared) if squared else 0.0)


@_inlined
def _weight(
    table: np.ndarray, rows: np.ndarray, weights: np.ndarray, unit_words: bool, token: int
) -> Any:
    """Return a token's weight, or 0 past the last token."""
    if token >= len(rows):
        return np.float32(0)
    weight = weights[token] if len(weights) else np.float32(1)
    if unit_words:
        norm = np.float32(np.sqrt(dot(table[rows[token]], table[rows[token]])))
        return weight / norm if norm > 0 else np.float32(0)
    return weight


@_inlined
def _sum_run(
    table: np.ndarray, rows: np.ndarray, weights: np.ndarray, unit_words: bool, total: np.ndarray
) -> None:
    total[:] = 0
    last = len(rows) - 1
    # Four vectors at a time, so that the waits for them to arrive from memory overlap.
    for token in range(0, len(rows), 4):
        v0, v1 = table[rows[token]], table[rows[min(token + 1, last)]]
        v2, v3 = table[rows[min(token + 2, last)]], table[rows[min(token + 3, last)]]
        w0 = _weight(table, rows, weights, unit_words, token)
        w1 = _weight(table, rows, weights, unit_words, token + 1)
        w2 = _weight(table, rows, weights, unit_words, token + 2)
        w3 = _weight(table, rows, weights, unit_words, token + 3)
        for at in range(len(total)):
            total[at] = total[at] + w0 * v0[at] + w1 * v1[at] + w2 * v2[at] + w3 * v3[at]


@_inlined
def sum_rows(
    table: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    unit_words: bool,
    spare: np.ndarray,
    total: np.ndarray,
) -> None:
    """Write the sum of some rows, as far as ``total`` is wide; no weights means weights of 1.

    With ``unit_words`` each row is first given unit length. ``spare`` is a float64 like ``total``.
    """
    is_long = len(rows) > RUN
    if is_long:
        spare[:] = 0
    for run in range(0, max(len(rows), 1), RUN):
        _sum_run(table, rows[run : run + RUN], weights[run : run + RUN], unit_words, total)
        for at in range(len(total) if is_long else 0):
            spare[at] += total[at]
    for at in range(len(total) if is_long else 0):
        total[at] = spare[at]


@sum_rows.in_python
def _(
    table: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    unit_words: bool,
    spare: np.ndarray,
    total: np.ndarray,
) -> None:
    if len(rows) > RUN:
        spare[:] = 0
        for run in row_blocks(len(rows), RUN):
            sum_rows.plain(table, rows[run], weights[run], unit_words, spare, total)
            spare += total
        total[:] = spare
        return
    vectors = table.take(rows, axis=0)[:, : len(total)].astype(np.float32, copy=False)
    if unit_words:
        norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)).astype(
            np.float32
        )
        weights = (weights if len(weights) else 1) / np.where(norms > 0, norms, np.inf)
    if len(weights):
        vectors *= weights[:, None]
    sum_in_order(vectors, total)
