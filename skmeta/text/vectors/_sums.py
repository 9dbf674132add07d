"""Add up the weighted rows of each text's chunks: by a sparse product, or compiled.

A chunk's cut holds *entries*: each a row of the table with a weight, in one integer. The two ways
agree to within 1e-6.
"""

import math

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Ragged
from skmeta._utils.compiled import kernel

_WEIGHT_BITS = 6
_FULL_WEIGHT = 2**_WEIGHT_BITS - 1
# A sum moves to float64 after this many rows, or a long text would lose precision.
_RUN = 128


def pack(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the entries of rows with weights from 0 to 1."""
    levels = _FULL_WEIGHT if weights is None else np.rint(weights * _FULL_WEIGHT).astype(np.int32)
    return rows << _WEIGHT_BITS | levels


def unpack(entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and the weights of entries."""
    return entries >> _WEIGHT_BITS, np.float32(entries & _FULL_WEIGHT) / np.float32(_FULL_WEIGHT)


def sparse_sums(places: Ragged, weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return for each list of places the weighted sum of those vectors."""
    if len(places.bounds) == 2 and len(weights) < _RUN:  # sooner than a sparse matrix is made
        return weights[None] @ vectors.take(places.values, axis=0)
    matrix = sparse.csr_array((weights, *places), (len(places.bounds) - 1, len(vectors)))
    if places.lengths.max(initial=0) > _RUN:
        matrix = matrix.astype(np.float64)
        matrix.sum_duplicates()
    return (matrix @ vectors).astype(np.float32, copy=False)


@kernel(fastmath={"reassoc", "contract"})
def sum_entries(
    table: np.ndarray,
    scales: np.ndarray,
    entries: np.ndarray,
    entry_bounds: np.ndarray,
    numbers: np.ndarray,
    bounds: np.ndarray,
    is_marked: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each text's sum at unit length to ``out[text, 0]``.

    ``out[text, 1]``, if there is one, gets the part of it that comes from the marked chunks.
    """
    n_sums, width = out.shape[1], out.shape[2]
    spare = np.empty((n_sums, width))
    for text in range(len(out)):
        sums, count = out[text], 0
        sums[:] = 0
        for chunk in range(bounds[text], bounds[text + 1]):
            n_targets = 2 if n_sums > 1 and is_marked[chunk] else 1
            for place in range(entry_bounds[numbers[chunk]], entry_bounds[numbers[chunk] + 1]):
                row = entries[place] >> _WEIGHT_BITS
                weight = np.float32(entries[place] & _FULL_WEIGHT) / np.float32(_FULL_WEIGHT)
                weight *= scales[row] if len(scales) else np.float32(1)
                for target in range(n_targets):
                    for at in range(width):
                        sums[target, at] += weight * table[np.uint32(row), at]
                count += 1
                for target in range(n_sums if count % _RUN == 0 else 0):
                    for at in range(width):
                        spare[target, at] = sums[target, at] + (count > _RUN and spare[target, at])
                        sums[target, at] = 0
        for target in range(n_sums if count >= _RUN else 0):
            for at in range(width):
                sums[target, at] += spare[target, at]
        squared = 0.0
        for at in range(width):
            squared += np.float64(sums[0, at]) * sums[0, at]
        factor = np.float32(1 / math.sqrt(squared) if squared else 0)
        for target in range(n_sums):
            for at in range(width):
                sums[target, at] *= factor
