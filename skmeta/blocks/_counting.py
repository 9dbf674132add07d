"""From the terms of each chunk to the TF-IDF row of each text: by SciPy, or compiled.

A term is its column, or else a negative number. A *key* is a term, or a pair of terms in one int64.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Ragged
from skmeta._utils.compiled import kernel
from skmeta.text.reading import Reading

#: Stands for any unknown term, so each time that it occurs it counts as another.
UNKNOWN = -1
#: What the first word of a text pairs with.
START = 2**29
_SHIFT, _GOLDEN_RATIO = 2**30, 0x61C8864680B583EB

# A code's value is the same in any text, unless a text has very many.
_CODE_VALUE, _MAX_FULL_CODES = 0.3, 4


class Weighting(NamedTuple):
    """What gives a key its column and its value."""

    idf: np.ndarray  # of each term, and last of an unknown one; the columns after those are codes
    pair_keys: np.ndarray  # in order; none if terms do not pair
    pair_columns: np.ndarray


def pair_key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the keys of pairs of terms, which are above those of all single terms."""
    return (first.astype(np.int64) + _SHIFT) << 32 | (second + _SHIFT)


def split_key(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two terms of pairs."""
    return (keys >> 32) - _SHIFT, (keys & 0xFFFFFFFF) - _SHIFT


def _tally(lists: Ragged) -> tuple[sparse.csr_array, np.ndarray]:
    distinct, places = np.unique(lists.values, return_inverse=True)
    layout = np.ones(len(places), np.float32), places, lists.bounds
    return sparse.csr_array(layout, (len(lists.bounds) - 1, len(distinct))), distinct


def count_keys(
    reading: Reading, cuts: Ragged, has_pairs: bool, first_code: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return how often each text holds each key, and the distinct keys."""
    if not has_pairs:
        chunks, numbers = _tally(Ragged(reading.numbers, reading.bounds))
        terms, keys = _tally(cuts.take(numbers))
        return chunks @ terms, keys
    values, bounds = cuts.take(reading.numbers)
    terms = Ragged(values, bounds.take(reading.bounds))
    words = terms.where(is_word := values < first_code)
    before = np.roll(words.values, 1)
    before[words.bounds[:-1][words.lengths > 0]] = START
    keys = np.column_stack([values, np.full(len(values), UNKNOWN, np.int64)])
    is_known = (before != UNKNOWN) & (words.values != UNKNOWN)
    keys[is_word, 1] = np.where(is_known, pair_key(before, words.values), UNKNOWN)
    is_key = np.column_stack([np.ones(len(values), bool), is_word]).ravel()
    counts, distinct = _tally(Ragged(keys.ravel(), 2 * terms.bounds).where(is_key))
    counts.sum_duplicates()
    return counts, distinct


def plain_rows(reading: Reading, cuts: Ragged, weighting: Weighting) -> tuple[np.ndarray, ...]:
    """Return the values, the columns and the bounds of the texts' rows."""
    idf, pair_keys, pair_columns = weighting
    first_code = len(idf) - 1
    counts, keys = count_keys(reading, cuts, len(pair_keys) > 0, first_code)
    columns = np.maximum(keys, UNKNOWN)
    if len(pair_keys):
        places = np.minimum(pair_keys.searchsorted(keys), len(pair_keys) - 1)
        found = np.where(pair_keys[places] == keys, pair_columns[places], UNKNOWN)
        columns = np.where(keys > START, found, columns)
    rows = Ragged(columns.astype(np.int32).take(counts.indices), counts.indptr)
    values = np.log(counts.data)
    values += 1
    if len(keys) and keys[0] == UNKNOWN:
        values[counts.indices == 0] = np.sqrt(counts.data[counts.indices == 0])
    is_code = columns >= first_code
    values *= np.where(is_code, 0, idf.take(columns, mode="wrap")).take(counts.indices)

    def row_sums(entries: np.ndarray) -> np.ndarray:
        matrix = sparse.csr_array((entries, counts.indices, counts.indptr), counts.shape)
        return matrix @ np.ones(len(keys))

    norms = np.sqrt(row_sums(np.square(values))).astype(np.float32)
    values /= np.maximum(norms, 1).repeat(rows.lengths)
    if is_code.any():
        is_code = is_code.take(counts.indices)
        crowding = np.maximum(row_sums(is_code) / _MAX_FULL_CODES, 1)
        values[is_code] = (_CODE_VALUE / np.sqrt(crowding)).repeat(rows.lengths)[is_code]
    is_known = rows.values >= 0
    return values[is_known], *rows.where(is_known)


@kernel(_nrt=False, forceinline=True)
def _count(
    key: int, slots: np.ndarray, mask: int, keys: np.ndarray, counts: np.ndarray, n: int
) -> int:
    """Count a key in a hash table of ``n`` keys, and return how many it has then."""
    slot = np.uint64(key * _GOLDEN_RATIO >> 32 & mask)
    while slots[slot] and keys[slots[slot]] != key:
        slot = np.uint64(np.int64(slot) + 1 & mask)
    if slots[slot]:
        counts[slots[slot]] += 1
        return n
    slots[slot], keys[n + 1], counts[n + 1] = n + 1, key, 1
    return n + 1


@kernel
def compiled_rows(
    numbers: np.ndarray,
    bounds: np.ndarray,
    terms: np.ndarray,
    term_bounds: np.ndarray,
    idf: np.ndarray,
    pair_keys: np.ndarray,
    pair_columns: np.ndarray,
    max_keys: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return what ``plain_rows`` does. No text may have more than ``max_keys`` distinct keys."""
    has_pairs, first_code, n_texts = len(pair_keys) > 0, len(idf) - 1, len(bounds) - 1
    row_bounds, n_entries, largest = np.empty(n_texts + 1, np.int64), 0, 0
    for text in range(n_texts):  # for now, the most keys that each text may have
        size = 0
        for chunk in range(bounds[text], bounds[text + 1]):
            size += term_bounds[numbers[chunk] + 1] - term_bounds[numbers[chunk]]
        row_bounds[text + 1] = size = min(size * (1 + has_pairs), max_keys)
        n_entries, largest = n_entries + size, max(largest, size)
    values, columns = np.empty(n_entries, np.float32), np.empty(n_entries, np.int32)
    keys, counts = np.empty(largest + 1, np.int64), np.empty(largest + 1, np.int32)
    slots = np.empty(6 * largest + 1, np.uint32)
    row_bounds[0] = end = 0
    for text in range(n_texts):
        mask, n_keys, before = 0, 0, START
        while mask < 3 * row_bounds[text + 1]:
            mask = 2 * mask + 1
        for slot in range(mask + 1):
            slots[slot] = 0
        for chunk in range(bounds[text], bounds[text + 1]):
            number = np.uint32(numbers[chunk])
            for at in range(np.uint64(term_bounds[number]), np.uint64(term_bounds[number + 1])):
                term = np.int64(terms[at])
                n_keys = _count(term, slots, mask, keys, counts, n_keys)
                if has_pairs and term < first_code:
                    key = (before + _SHIFT) << 32 | (term + _SHIFT)
                    key = UNKNOWN if before == UNKNOWN or term == UNKNOWN else key
                    n_keys, before = _count(key, slots, mask, keys, counts, n_keys), term
        start, squared, n_codes = end, 0.0, 0
        for entry in range(1, n_keys + 1):
            key, count = keys[entry], np.float32(counts[entry])
            column = max(key, UNKNOWN)
            if key > START:
                low, size = 0, len(pair_keys)
                while size > 1:
                    half = size >> 1
                    low += half * (pair_keys[np.uint64(low + half)] <= key)
                    size -= half
                column = pair_columns[low] if pair_keys[low] == key else UNKNOWN
            value = np.float32(0) if column >= first_code else idf[column]
            if count > 1:
                value *= np.sqrt(count) if key == UNKNOWN else np.float32(1) + np.log(count)
            squared += value * value
            if column >= 0:
                values[np.uint64(end)], columns[np.uint64(end)] = value, column
                end, n_codes = end + 1, n_codes + (column >= first_code)
        norm = np.float32(max(math.sqrt(squared), 1))
        code_value = np.float32(_CODE_VALUE / math.sqrt(max(n_codes / _MAX_FULL_CODES, 1)))
        for at in range(np.uint64(start), np.uint64(end)):
            values[at] = code_value if columns[at] >= first_code else values[at] / norm
        row_bounds[text + 1] = end
    return values[:end], columns[:end], row_bounds


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def add_products(
    values: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the product of sparse rows and a matrix to ``out``."""
    for text in range(len(out)):
        start, stop, total = bounds[text], bounds[text + 1], out[text]
        if len(total) == 1:
            score = np.float32(0)
            for at in range(np.uint64(start), np.uint64(stop)):
                score += values[at] * weights[np.uint32(columns[at]), 0]
            total[0] += score
            continue
        # Four rows at a time, so that the waits for them to arrive from memory overlap.
        for at in range(start, stop - 3, 4):
            v0, v1, v2, v3 = values[at], values[at + 1], values[at + 2], values[at + 3]
            w0, w1 = weights[columns[at]], weights[columns[at + 1]]
            w2, w3 = weights[columns[at + 2]], weights[columns[at + 3]]
            for k in range(len(total)):
                total[k] += v0 * w0[k] + v1 * w1[k] + v2 * w2[k] + v3 * w3[k]
        for at in range(stop - (stop - start) % 4, stop):
            for k in range(len(total)):
                total[k] += values[at] * weights[columns[at], k]
