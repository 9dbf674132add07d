"""Number the distinct chunks of much text, so that each is cut only once."""

import secrets
from itertools import repeat
from typing import Any

import numpy as np

from skmeta._utils.arrays import GOLDEN_RATIO, UNSIGNED_RATIO, GrowingArray, Ragged
from skmeta._utils.compiled import kernel

_MAX_BUCKETS = 2**17
# For each length, the masks that keep so many bytes of two consecutive integers.
_MASKS = (np.tri(17, 16, -1, np.uint8) * 0xFF).view(np.int64).T.copy()
# No text can be written to fill one bucket. The seed has no bearing on the numbers.
_seed = secrets.randbits(63)

# No UTF-8 holds this byte.
_END_OF_TEXT = 0xFF
# By code point: what str.split takes for a space, without a separator and with " ".
_POINTS = np.arange(0x4000)
_ANY_SPACE, _PLAIN_SPACE = np.char.isspace(_POINTS.astype(np.uint32).view("U1")), _POINTS == 32


@kernel
def _find_edges(
    data: np.ndarray, is_space: np.ndarray, edges: np.ndarray, bounds: np.ndarray
) -> None:
    at = count = text = 0
    was_space = True
    while text < len(bounds) - 1:
        byte, size = np.int64(data[np.uint64(at)]), 1
        if byte < 0x80:
            space = is_space[np.uint64(byte)]
        elif byte == _END_OF_TEXT:
            space, text = True, text + 1
            bounds[text] = (count + 1) // 2
        elif byte == 0xC2:
            space, size = is_space[data[at + 1]], 2
        elif 0xE1 <= byte <= 0xE3:
            point = (byte & 0xF) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
            space, size = is_space[point], 3
        else:
            space = False
        edges[np.uint64(count)] = at
        at, count, was_space = at + size, count + (space != was_space), space


@_find_edges.in_python
def _(data: np.ndarray, is_space: np.ndarray, edges: np.ndarray, bounds: np.ndarray) -> None:
    ascii_spaces = is_space[:0x80].tobytes() + bytes(0x7F) + b"\1"
    spaces = np.frombuffer(bytearray(data.data).translate(ascii_spaces), bool)
    wide = np.flatnonzero((data == 0xC2) | (data - np.uint8(0xE1) < 3))
    first, second, third = (data[wide + at].astype(np.int64) for at in range(3))
    points = (first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F
    points = np.where(first == 0xC2, second, points)
    starts = wide[is_space[points]]
    spaces[starts] = spaces[starts + 1] = spaces[starts + 1 + (data[starts] != 0xC2)] = True
    found = np.flatnonzero(np.diff(spaces[: -Numbering.MARGIN], prepend=True))
    edges[: len(found)] = found
    bounds[1:] = found.searchsorted(np.flatnonzero(data == _END_OF_TEXT), "right") // 2


def find_chunks(
    texts: list[str], separator: str | None, is_compiled: bool
) -> tuple[np.ndarray, Ragged]:
    """Return the texts' bytes, and for each text where its chunks start and stop in them."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass"))
    data = np.frombuffer(bytes([_END_OF_TEXT]).join([*encoded, bytes(Numbering.MARGIN)]), np.uint8)
    edges, bounds = np.empty(len(data), np.int64), np.zeros(len(texts) + 1, np.int64)
    find = _find_edges if is_compiled else _find_edges.plain
    find(data, _PLAIN_SPACE if separator else _ANY_SPACE, edges, bounds)
    return data, Ragged(edges[: 2 * bounds[-1]].reshape(-1, 2), bounds)


def drop_repeats(data: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each chunk's place among fewer chunks, and the edges of those, without a compiler.

    A chunk stays if it is long, or unlike the first that has its hash.
    """
    windows = np.ndarray(len(data) - 7, np.int64, data, strides=(1,))
    starts, lengths = edges[:, 0], np.minimum(edges[:, 1] - edges[:, 0], 16)
    heads = windows[starts] & _MASKS[0].take(lengths)
    tails = windows[starts + 8] & _MASKS[1].take(lengths) | lengths << 56
    n_bits, places = len(edges).bit_length(), np.arange(len(edges), dtype=np.int32)
    slots = (heads * GOLDEN_RATIO ^ tails) * GOLDEN_RATIO >> 63 - n_bits & 2**n_bits - 1
    first_in = np.empty(2**n_bits, np.int32)
    first_in[slots[::-1]] = places[::-1]
    firsts = first_in.take(slots)
    is_equal = (heads.take(firsts) == heads) & (tails.take(firsts) == tails)
    firsts = np.where(is_equal & (lengths < 16) & (lengths.take(firsts) < 16), firsts, places)
    stays = firsts == places
    return (stays.cumsum(dtype=np.int32) - 1).take(firsts), edges[stays]


@kernel
def number_chunks(
    windows: np.ndarray,
    edges: np.ndarray,
    seed: int,
    buckets: np.ndarray,
    entries: np.ndarray,
    size: int,
    count: int,
    numbers: np.ndarray,
    new: np.ndarray,
) -> tuple[int, int]:
    """Write the number of each chunk, and the positions of the new ones; return the new sizes.

    ``windows`` holds the eight bytes from each position of the text on. An entry is the position of
    the next one in its bucket, a number and a length in one integer, and then a chunk's bytes.
    A new one goes last, as the chunks that came first are the frequent ones.
    """
    n_known = count
    for chunk in range(len(numbers)):
        start, length = edges[chunk, 0], edges[chunk, 1] - edges[chunk, 0]
        # The bytes go where a new entry would have them. Unsigned indexes spare a test.
        mixed, end = np.uint64(seed), size + 2
        for at in range(0, length, 16):
            kept = np.uint64(min(length - at, 16))
            head = windows[np.uint64(start + at)] & _MASKS[0, kept]
            tail = windows[np.uint64(start + at + 8)] & _MASKS[1, kept]
            mixed = (mixed ^ np.uint64(head)) * UNSIGNED_RATIO
            mixed = (mixed ^ mixed >> np.uint64(32) ^ np.uint64(tail)) * UNSIGNED_RATIO
            entries[np.uint64(end)], entries[np.uint64(end + 1)] = head, tail
            end += 2
        bucket = np.int64(mixed >> np.uint64(32)) * len(buckets) >> 32
        entry: Any = np.int64(buckets[bucket])
        previous = 0
        while entry:
            differs = entries[np.uint64(entry + 1)] >> 32 ^ length
            for at in range(2, 2 if differs else end - size, 2):
                differs |= entries[np.uint64(entry + at)] ^ entries[np.uint64(size + at)]
                differs |= entries[np.uint64(entry + at + 1)] ^ entries[np.uint64(size + at + 1)]
            if not differs:
                break
            previous, entry = entry, entries[entry]
        if not entry:
            if previous:
                entries[previous] = size
            else:
                buckets[bucket] = size
            entries[size], entries[size + 1], new[count - n_known] = 0, length << 32 | count, chunk
            entry, size, count = size, end, count + 1
        numbers[chunk] = entries[np.uint64(entry + 1)] & 0xFFFFFFFF
    return size, count


class Numbering:
    """Gives chunks of text the numbers from ``count`` on, in the order in which it meets them."""

    #: So many bytes must follow the last chunk, as they are read sixteen at a time.
    MARGIN = 16

    def __init__(self, count: int = 0, n_buckets: int = _MAX_BUCKETS) -> None:
        self.count = count
        self._buckets = np.zeros(min(n_buckets, _MAX_BUCKETS), np.int32)
        self._entries = GrowingArray((), np.int64)
        self._entries.append(np.zeros(1))  # entry 0 ends a bucket

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return self._buckets.nbytes + self._entries.array.nbytes

    def __call__(self, data: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the chunks between pairs of edges, and the new chunks' edges."""
        windows = np.ndarray(len(data) - 7, np.int64, data, strides=(1,))
        entries = self._entries
        entries.reserve(entries.length + 4 * len(edges) + len(data) // 8)
        numbers, new = np.empty((2, len(edges)), np.uint32)
        table = _seed, self._buckets, entries.array, entries.length, (n_known := self.count)
        entries.length, self.count = number_chunks(windows, edges, *table, numbers, new)
        return numbers, edges.take(new[: self.count - n_known], axis=0)
