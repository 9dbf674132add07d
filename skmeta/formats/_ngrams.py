"""The two ways in which character n-grams are hashed to rows of a table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skmeta._utils import strings
from skmeta._utils.compiled import kernel
from skmeta._utils.validation import check_integer, check_option

MAX_NGRAM_LENGTH = 255


@kernel
def _hash_fnv(data: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return 32-bit FNV-1a hashes, with each byte sign-extended as fastText does."""
    hashes = np.empty(len(spans), np.int64)
    for span in range(len(spans)):
        state = 2166136261
        for at in range(spans[span, 0], spans[span, 1]):
            state = ((state ^ np.int64(np.int8(data[at]))) * 16777619) & 0xFFFFFFFF  # type: ignore[assignment]
        hashes[span] = state
    return hashes


def _rotate(values: np.ndarray, bits: int) -> np.ndarray:
    return (values << np.uint64(bits)) | (values >> np.uint64(64 - bits))


def _avalanche(values: np.ndarray) -> np.ndarray:
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        values = (values ^ (values >> np.uint64(33))) * np.uint64(factor)
    return values ^ (values >> np.uint64(33))


def _hash_murmur(data: np.ndarray, spans: np.ndarray, seed: int) -> np.ndarray:
    """Return each span's MurmurHash3_x64_128 as four 32-bit numbers."""
    first, second = np.uint64(0x87C37B91114253D5), np.uint64(0x4CF5AD432745937F)
    lengths = spans[:, 1] - spans[:, 0]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(data, (0, 16)), 16)
    low, high = np.full((2, len(spans)), seed, np.uint64)
    active, done = np.arange(len(spans)), 0
    while len(active):
        left = lengths[active] - done
        # A tail is mixed in like a zero-padded block, but without the steps that chain blocks.
        block = (windows[spans[active, 0] + done] * (np.arange(16) < left[:, None])).view("<u8")
        low[active] ^= _rotate(block[:, 0] * first, 31) * second
        whole = active[left >= 16]
        low[whole] = (_rotate(low[whole], 27) + high[whole]) * np.uint64(5) + np.uint64(0x52DCE729)
        high[active] ^= _rotate(block[:, 1] * second, 33) * first
        high[whole] = (_rotate(high[whole], 31) + low[whole]) * np.uint64(5) + np.uint64(0x38495AB5)
        active, done = whole, done + 16
    low ^= lengths.astype(np.uint64)
    high ^= lengths.astype(np.uint64)
    low += high
    low, high = _avalanche(low), _avalanche(high + low)
    low += high
    return np.stack([low, high + low], axis=1).astype("<u8").view("<u4").astype(np.int64)


@kernel
def _find_spans(
    data: np.ndarray, offsets: np.ndarray, min_n: int, max_n: int, floret: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the byte ranges of the marked words' n-grams, and where each word's ranges begin."""
    spans = np.empty((len(data) * max(max_n - min_n + 1, 0) + len(offsets), 2), np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    count = 0
    for word in range(len(offsets) - 1):
        begin, end = offsets[word], offsets[word + 1]
        if floret and end > begin:
            spans[count, 0], spans[count, 1] = begin, end
            count += 1
        for start in range(begin, end):
            if data[start] & 0xC0 == 0x80:
                continue
            stop, length = start, 0
            while stop < end and length < max_n:
                stop += 1
                while stop < end and data[stop] & 0xC0 == 0x80:
                    stop += 1
                length += 1
                is_bare_mark = length == 1 and (start == begin or stop == end)
                if length >= min_n and (floret or not is_bare_mark):
                    spans[count, 0], spans[count, 1] = start, stop
                    count += 1
        bounds[word + 1] = count
    return spans[:count], bounds


@kernel
def _sum_rows(table: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(bounds) - 1, table.shape[1]), np.float64)
    for word in range(len(sums)):
        for at in range(bounds[word], bounds[word + 1]):
            vector = table[rows[at]]
            for column in range(len(vector)):
                sums[word, column] += vector[column]
    return sums


@dataclass(frozen=True)
class Hashing:
    """The settings that say which rows a word's n-grams have. ``Subwords`` documents them."""

    scheme: str
    min_n: int
    max_n: int
    hash_count: int = 1
    hash_seed: int = 0
    bow: str = "<"
    eow: str = ">"

    def __post_init__(self) -> None:
        check_option("scheme", self.scheme, ("fasttext", "floret"))
        highest = {
            "min_n": MAX_NGRAM_LENGTH,
            "max_n": MAX_NGRAM_LENGTH,
            "hash_count": 4 if self.scheme == "floret" else 1,
            "hash_seed": 2**32 - 1 if self.scheme == "floret" else 0,
        }
        for name, limit in highest.items():
            value = getattr(self, name)
            check_integer(name, value, int(name == "hash_count"))
            if value > limit:
                raise ValueError(f"{name} must be at most {limit} for {self.scheme}; got {value}.")
            object.__setattr__(self, name, int(value))
        if not all(isinstance(mark, str) and len(mark) <= 16 for mark in (self.bow, self.eow)):
            raise ValueError(f"bow and eow must be short strings; got {self.bow!r}, {self.eow!r}.")

    def rows_of(self, words: list[str], n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of all the words' n-grams, and where each word's rows begin."""
        floret = self.scheme == "floret"
        marked = [self.bow + word + self.eow if word or not floret else "" for word in words]
        data, offsets = strings.pack(marked, "surrogatepass")
        spans, bounds = _find_spans(data, offsets, self.min_n, self.max_n, floret)
        if not floret:
            return _hash_fnv(data, spans) % n_rows, bounds
        hashes = _hash_murmur(data, spans, self.hash_seed)[:, : self.hash_count]
        return hashes.ravel() % n_rows, bounds * self.hash_count


class Ngrams(NamedTuple):
    """A table of n-gram vectors, and the hashing that indexes it."""

    table: np.ndarray
    hashing: Hashing

    def sum_vectors(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the float64 sum of each word's n-gram vectors, and their number as a column."""
        table = self.table
        rows, bounds = self.hashing.rows_of(words, len(table))
        if table.dtype == np.float16:  # which compiled code cannot read
            used, rows = np.unique(rows, return_inverse=True)
            table = table[used].astype(np.float32)
        return _sum_rows(strings.read_only(table), rows, bounds), np.diff(bounds)[:, None]
