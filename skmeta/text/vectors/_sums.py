"""Add up the weighted rows of each text's chunks: by a sparse product, or compiled.

A chunk's cut holds *entries*: each a row of the table with a weight, in one integer. The two ways
agree to within 1e-6.
"""

import math

import numpy as np

from skmeta._utils.compiled import kernel, prefetch_row

# A weight takes the last bits, in steps of 1/64 from -1 to 1.
_WEIGHT_BITS, _STEPS = 7, 64
_WEIGHT_MASK = 2**_WEIGHT_BITS - 1
# A sum moves to float64 after this many rows, or a long text would lose precision.
_RUN = 128
_WEIGHTS = 1 - np.arange(2**_WEIGHT_BITS, dtype=np.float32) / _STEPS


def pack(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the entries of rows with weights above -1, and up to 1."""
    steps_below_1 = 0 if weights is None else np.rint((1 - weights) * _STEPS).astype(np.int32)
    return rows << _WEIGHT_BITS | steps_below_1


def unpack(entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and the weights of entries."""
    return entries >> _WEIGHT_BITS, _WEIGHTS.take(entries & _WEIGHT_MASK)


@kernel(fastmath={"reassoc", "contract"})
def sum_entries(
    table: np.ndarray,
    scales: np.ndarray,
    entries: np.ndarray,
    entry_bounds: np.ndarray,
    numbers: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each text's sum, at unit length."""
    width = out.shape[1]
    spare = np.empty(width)
    rows, weights = np.zeros(_RUN + 4, np.uint32), np.empty(_RUN + 4, np.float32)
    for text in range(len(out)):
        total, n_runs = out[text], 0
        chunk, place, stop = bounds[text], 0, 0
        while n_runs == 0 or place < stop or chunk < bounds[text + 1]:
            count = 0
            while count < _RUN and (place < stop or chunk < bounds[text + 1]):
                if place == stop:
                    place, stop = entry_bounds[numbers[chunk]], entry_bounds[numbers[chunk] + 1]
                    chunk += 1
                    continue
                rows[count] = row = entries[place] >> _WEIGHT_BITS
                prefetch_row(table, row)
                scale = scales[row] if len(scales) else np.float32(1)
                weights[count] = scale * _WEIGHTS[entries[place] & _WEIGHT_MASK]
                place, count = place + 1, count + 1
            for at in range(count, count + 3):
                weights[at] = 0
            for at in range(width if n_runs else 0):
                spare[at] = total[at] + (spare[at] if n_runs > 1 else 0)
            for at in range(width):
                total[at] = 0
            # Four rows at a time, so that the waits for them to arrive from memory overlap.
            for k in range(0, count, 4):
                w0, w1, w2, w3 = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
                r0, r1, r2, r3 = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
                for at in range(width):
                    first = w0 * table[r0, at] + w1 * table[r1, at]
                    total[at] += first + w2 * table[r2, at] + w3 * table[r3, at]
            n_runs += 1
        for at in range(width if n_runs > 1 else 0):
            total[at] += spare[at]
        squared = 0.0
        for at in range(width):
            squared += np.float64(total[at]) * total[at]
        factor = np.float32(1 / math.sqrt(squared) if squared else 0)
        for at in range(width):
            total[at] *= factor
