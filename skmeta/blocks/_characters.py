"""The runs of characters in words: as strings, or compiled, straight as their columns."""

from collections.abc import Callable, Iterable
from functools import cache
from operator import itemgetter

import numpy as np

from skmeta._utils.arrays import GOLDEN_RATIO, UNSIGNED_RATIO, Ragged
from skmeta._utils.compiled import kernel
from skmeta.blocks._counting import sort_keys
from skmeta.blocks._scoring import column_of

SIZES, _MAX_SLICED = (2, 3, 4, 5), 40
# Cleaning leaves no control character, so these can end a word and a chunk.
_END_OF_WORD, _END_OF_CHUNK, _SPACE = 0, 1, ord(" ")


@cache
def _slicer(length: int) -> Callable[[str], tuple[str, ...]]:
    return itemgetter(*(slice(at, at + n) for n in SIZES for at in range(length - n + 1)))


def character_ngrams(word: str) -> Iterable[str]:
    """Return the runs in a word with a space at either end, the shortest first."""
    padded = f" {word} "
    if len(padded) <= _MAX_SLICED:
        return _slicer(len(padded))(padded)
    return (padded[at : at + n] for n in SIZES for at in range(len(padded) - n + 1))


@kernel(_nrt=False)
def find_ngrams(
    points: np.ndarray,
    hashes: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    found: np.ndarray,
    bounds: np.ndarray,
) -> int:
    """Write the columns of each chunk's n-grams, and return how many there are."""
    bounds[0] = count = chunk = first = 0
    for last in range(1, len(points)):
        if points[last] > _END_OF_CHUNK:
            continue
        for size in SIZES:
            for start in range(first, last + 2 - size if last > first + 1 else first):
                key = np.uint64(size)
                for at in range(start, start + size):
                    point = points[at] if first < at < last else _SPACE
                    key = key * UNSIGNED_RATIO + np.uint64(point)
                found[count] = column_of(key, hashes, columns, starts)
                count += 1
        if points[last] == _END_OF_CHUNK:
            chunk += 1
            bounds[chunk] = count
        first = last
    return count


class NgramIndex:
    """Finds n-grams by a key of 64 bits, which another has once in 1e19 times."""

    def __init__(self, ngrams: list[str]) -> None:
        sizes = np.fromiter(map(len, ngrams), np.int64, len(ngrams))
        keys = sizes
        points = np.array(ngrams, f"U{max(SIZES)}").view(np.int32).reshape(-1, max(SIZES))
        for at, column in enumerate(points.T):
            keys = np.where(at < sizes, keys * GOLDEN_RATIO + column, keys)
        self._sorted = sort_keys(keys, np.arange(len(keys), dtype=np.int32))

    def cut(self, words: Iterable[Iterable[str]]) -> Ragged:
        """Return the columns of ``character_ngrams``, given the words of each cleaned chunk."""
        chunks = ["", *map(chr(_END_OF_WORD).join, words), ""]
        points = np.frombuffer(chr(_END_OF_CHUNK).join(chunks).encode("utf-32-le"), "<i4")
        found = np.empty(len(SIZES) * len(points), np.int32)
        bounds = np.empty(len(chunks) - 1, np.int64)
        return Ragged(found[: find_ngrams(points, *self._sorted, found, bounds)], bounds)
