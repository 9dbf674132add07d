"""The compiled path from the terms of chunks to TF-IDF rows, and on to their scores."""

import math

import numpy as np

from skmeta._utils.arrays import UNSIGNED_RATIO
from skmeta._utils.compiled import kernel
from skmeta.blocks._counting import CODE_VALUE, MAX_FULL_CODES, SHIFT, START, UNKNOWN

_DAMPED = 1 + np.log(np.maximum(np.arange(64), 1)).astype(np.float32)
# So many products are added up apart, or a long text's score would lose precision.
_RUN = 256


@kernel(_nrt=False, forceinline=True)
def column_of(key: int, hashes: np.ndarray, columns: np.ndarray, starts: np.ndarray) -> int:
    """Return a key's column, or ``UNKNOWN``, from what ``sort_keys`` gave."""
    mixed = np.uint64(key) * UNSIGNED_RATIO
    place = np.uint64(starts[(mixed >> np.uint64(32)) * np.uint64(len(starts)) >> np.uint64(32)])
    while hashes[place] < mixed:
        place += np.uint64(1)
    return columns[place] if hashes[place] == mixed else UNKNOWN


@kernel(_nrt=False)
def _count_stray(key: int, slots: np.ndarray, mask: int, strays: np.ndarray, n: int) -> int:
    """Count an unknown key in a hash table of ``n`` keys, and return how many it has then."""
    slot = np.int64(np.uint64(key) * UNSIGNED_RATIO >> np.uint64(32)) & mask
    while slots[slot] and strays[slots[slot], 0] != key:
        slot = slot + 1 & mask
    if not slots[slot]:
        slots[slot] = n = n + 1
        strays[n, 0], strays[n, 1] = key, 0
    strays[slots[slot], 1] += 1
    return n


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def _add_products(
    values: np.ndarray, columns: np.ndarray, weights: np.ndarray, part: np.ndarray, out: np.ndarray
) -> None:
    """Add the product of a sparse row and a matrix to ``out``; ``part`` is room for a run's."""
    if len(out) == 1:
        total = 0.0
        for at in range(len(values)):
            total += values[at] * weights[np.uint32(columns[at]), 0]
        out[0] += total
        return
    last = len(values) - 1
    for run in range(0, len(values), _RUN):
        for k in range(len(out)):
            part[k] = 0
        # Four rows at a time, so that the waits for them to arrive from memory overlap.
        for at in range(run, min(run + _RUN, len(values)), 4):
            a1, a2, a3 = min(at + 1, last), min(at + 2, last), min(at + 3, last)
            v0, v1 = values[at], values[a1] * np.float32(a1 > at)
            v2, v3 = values[a2] * np.float32(a2 > a1), values[a3] * np.float32(a3 > a2)
            w0, w1 = weights[columns[at]], weights[columns[a1]]
            w2, w3 = weights[columns[a2]], weights[columns[a3]]
            for k in range(len(out)):
                part[k] += v0 * w0[k] + v1 * w1[k] + v2 * w2[k] + v3 * w3[k]
        for k in range(len(out)):
            out[k] += part[k]


@kernel
def compiled_rows(
    numbers: np.ndarray,
    bounds: np.ndarray,
    terms: np.ndarray,
    term_bounds: np.ndarray,
    idf: np.ndarray,
    first_code: int,
    has_pairs: bool,
    damps_unknown: bool,
    hashes: np.ndarray,
    pair_columns: np.ndarray,
    hash_starts: np.ndarray,
    counters: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the rows as ``plain_rows`` does, or add their scores to ``out`` if it has rows."""
    row_bounds, n_entries, longest = np.empty(len(bounds), np.int64), 0, 0
    for text in range(len(bounds) - 1):  # for now, the number of each text's keys
        size = 0
        for chunk in range(bounds[text], bounds[text + 1]):
            size += term_bounds[numbers[chunk] + 1] - term_bounds[numbers[chunk]]
        row_bounds[text + 1] = size = 2 * size if has_pairs else min(size, len(terms))
        n_entries, longest = n_entries + min(size, len(idf)), max(longest, size)
    n_entries = (min(longest, len(idf)) if len(out) else n_entries) + 1
    values, columns = np.empty(n_entries, np.float32), np.empty(n_entries, np.int32)
    n_strays = longest * damps_unknown + 1
    strays, slots = np.empty((n_strays, 2), np.int64), np.empty(4 * n_strays, np.int32)
    part = np.empty(out.shape[1], np.float32)
    row_bounds[0] = end = 0
    for text in range(len(bounds) - 1):
        mask, n_strays, before = 0, 0, START
        while damps_unknown and mask < 2 * row_bounds[text + 1]:
            mask = 2 * mask + 1
        for slot in range(mask + 1):
            slots[slot] = 0
        start = end = 0 if len(out) else end
        for chunk in range(bounds[text], bounds[text + 1]):
            number = np.uint32(numbers[chunk])
            for at in range(np.uint64(term_bounds[number]), np.uint64(term_bounds[number + 1])):
                term = int(terms[at])
                if has_pairs and term < first_code:
                    key = (before + SHIFT) << 32 | (term + SHIFT)
                    before = term
                    column = column_of(key, hashes, pair_columns, hash_starts)
                    if damps_unknown and column < 0:
                        n_strays = _count_stray(key, slots, mask, strays, n_strays)
                    else:
                        columns[np.uint64(end)] = column
                        end += counters[np.uint64(column + 1)] == 0
                        counters[np.uint64(column + 1)] += 1
                if term < UNKNOWN:
                    n_strays = _count_stray(term, slots, mask, strays, n_strays)
                else:  # without a branch, as whether a term is new cannot be foreseen
                    columns[np.uint64(end)] = term
                    end += counters[np.uint64(term + 1)] == 0
                    counters[np.uint64(term + 1)] += 1
        squared = np.float64(idf[0]) ** 2 * counters[0]
        counters[0] = n_codes = 0
        stop = end
        end = start
        for stray in range(1, n_strays + 1):
            squared += (idf[0] * (1 + math.log(strays[stray, 1]))) ** 2
        for at in range(np.uint64(start), np.uint64(stop)):
            column = columns[at]
            if column >= 0:
                count = counters[np.uint64(column + 1)]
                counters[np.uint64(column + 1)] = 0
                damped = (
                    _DAMPED[np.uint32(count)] if count < 64 else np.float32(1 + math.log(count))
                )
                value = damped * idf[np.uint64(column + 1)]
                values[np.uint64(end)], columns[np.uint64(end)] = value, column
                squared += np.float64(value) * value
                n_codes += column >= first_code
                end += 1
        norm = np.float32(max(math.sqrt(squared), 1))
        code_value = np.float32(CODE_VALUE / math.sqrt(max(n_codes / MAX_FULL_CODES, 1)))
        for at in range(np.uint64(start), np.uint64(end)):
            values[at] = code_value if columns[at] >= first_code else values[at] / norm
        if len(out):
            _add_products(values[:end], columns[:end], weights, part, out[text])
        row_bounds[text + 1] = end
    return None if len(out) else (values[:end], columns[:end], row_bounds)
