"""From the terms of each chunk to the TF-IDF row of each text, by SciPy.

A term is its column, or else a negative number. A *key* is a term, or a pair of terms in one int64.
"""

import threading

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import GOLDEN_RATIO, Ragged
from skmeta.text.reading import Reading

UNKNOWN = -1
#: What the first word of a text pairs with.
START = 2**29
SHIFT = 2**30
#: A code's value is the same in any text, unless a text has very many.
CODE_VALUE, MAX_FULL_CODES = 0.3, 4


def pair_key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the keys of pairs of terms, which are above those of all single terms."""
    return (first.astype(np.int64) + SHIFT) << 32 | (second + SHIFT)


def split_key(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two terms of pairs."""
    return (keys >> 32) - SHIFT, (keys & 0xFFFFFFFF) - SHIFT


def sort_keys(keys: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the keys' sorted hashes, their columns, and where hashes with given first bits start.

    Each key has its own hash, which is found within a step or two of that start.
    """
    order = np.argsort(hashes := (keys * GOLDEN_RATIO).view(np.uint64))
    hashes = np.append(hashes[order], np.uint64(2**64 - 1))
    n_bits = len(hashes).bit_length()
    starts = hashes.searchsorted(np.arange(2**n_bits, dtype=np.uint64) << np.uint64(64 - n_bits))
    return hashes, np.append(columns[order], np.int32(UNKNOWN)), starts.astype(np.uint32)


class Weighting:
    """What gives a key its column and its value.

    ``idf`` has each term's weight, and last that of an unknown one. The columns after the terms
    are codes. ``pairs`` has the two terms and the column of each pair, if terms pair. Unless it
    ``damps_unknown``, an unknown term counts as another each time that it occurs.
    """

    def __init__(
        self, idf: np.ndarray, n_columns: int, pairs: np.ndarray | None, damps_unknown: bool
    ) -> None:
        self.first_code, self.has_pairs = len(idf) - 1, pairs is not None
        self.damps_unknown = damps_unknown
        #: By column plus 1.
        self.idf = np.zeros(n_columns + 1, np.float32)
        self.idf[: len(idf)] = np.roll(idf, 1)
        first, second, columns = (np.empty((0, 3), np.int32) if pairs is None else pairs).T
        self.hashes, self.columns, starts = sort_keys(pair_key(first, second), columns)
        #: What the kernel takes.
        self.arguments = (
            *(self.idf, self.first_code, self.has_pairs, damps_unknown),
            *(self.hashes, self.columns, starts),
        )
        self._local = threading.local()

    def counters(self) -> np.ndarray:
        """Return this thread's zeros, one for each ``idf``, which the kernel leaves as zeros."""
        if (zeros := getattr(self._local, "zeros", None)) is None:
            zeros = self._local.zeros = np.zeros(len(self.idf), np.int32)
        return zeros

    def columns_of(self, keys: np.ndarray) -> np.ndarray:
        """Return the column of each key, or ``UNKNOWN``."""
        columns = np.maximum(keys, UNKNOWN)
        if self.has_pairs:
            places = self.hashes.searchsorted(hashes := (keys * GOLDEN_RATIO).view(np.uint64))
            found = np.where(self.hashes[places] == hashes, self.columns[places], UNKNOWN)
            columns = np.where(keys > START, found, columns)
        return columns.astype(np.int32)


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
    keys = values.astype(np.int64).repeat(1 + is_word)
    keys[(1 + is_word).cumsum()[is_word] - 1] = pair_key(before, words.values)
    counts, distinct = _tally(Ragged(keys, terms.bounds + words.bounds))
    counts.sum_duplicates()
    return counts, distinct


def plain_rows(reading: Reading, cuts: Ragged, weighting: Weighting) -> tuple[np.ndarray, ...]:
    """Return the values, the columns and the bounds of the texts' rows."""
    counts, keys = count_keys(reading, cuts, weighting.has_pairs, weighting.first_code)
    rows = Ragged(weighting.columns_of(keys).take(counts.indices), counts.indptr)
    values, is_known = np.log(counts.data), rows.values >= 0
    values += 1
    if not weighting.damps_unknown:
        np.sqrt(counts.data, out=values, where=~is_known)
    values *= weighting.idf.take(rows.values + 1)

    def row_sums(entries: np.ndarray) -> np.ndarray:
        matrix = sparse.csr_array((entries, counts.indices, counts.indptr), counts.shape)
        return matrix @ np.ones(len(keys))

    norms = np.sqrt(row_sums(np.square(values, dtype=np.float64))).astype(np.float32)
    values /= np.maximum(norms, 1).repeat(rows.lengths)
    if (is_code := rows.values >= weighting.first_code).any():
        crowding = np.maximum(row_sums(is_code) / MAX_FULL_CODES, 1)
        values[is_code] = (CODE_VALUE / np.sqrt(crowding)).repeat(rows.lengths)[is_code]
    return values[is_known], *rows.where(is_known)
