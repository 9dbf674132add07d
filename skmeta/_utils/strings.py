"""Many strings as one UTF-8 buffer with offsets, and a hash index over them.

The index is an int32 array whose length is a power of two and which has at least one ``EMPTY``
slot. A word's row is in the first slot, from ``hash_bytes(word) % len(index)`` on, that holds
it. Native files store the index, so the hash function is part of that format.

Small work is done in plain Python, with the same results, so that it needs no compiler.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from skmeta._utils.compiled import compiling_pays, kernel

Packed = tuple[np.ndarray, np.ndarray]

EMPTY = -1
# So few words take less time in Python than in NumPy.
_FEW_WORDS = 32
_FNV_START, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3


def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view that cannot be written to; numba then needs one version of a kernel."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def lower_case(word: str) -> str:
    """Return a word in lower case. ``str.lower`` would leave a second dot on the Turkish İ."""
    return word.lower().replace("i\u0307", "i")


def pack(words: Iterable[str], errors: str = "strict") -> tuple[np.ndarray, np.ndarray]:
    """Return the words' bytes (uint8), and the n + 1 offsets (int64) that delimit them."""
    encoded = list(map(str.encode, words, repeat("utf-8"), repeat(errors)))
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return np.frombuffer(b"".join(encoded), np.uint8), read_only(offsets)


def unpack(buffer: np.ndarray, offsets: np.ndarray) -> list[str]:
    """Return the words that ``offsets`` delimit in a buffer of valid UTF-8."""
    # No UTF-8 text holds the byte 0xFF, so one decode and one split do all the work.
    marked = np.insert(buffer[offsets[0] : offsets[-1]], offsets[1:] - offsets[0], 0xFF)
    return marked.tobytes().decode("utf-8", "surrogateescape").split("\udcff")[:-1]


def holds_any(buffer: np.ndarray, offsets: np.ndarray, wanted: bytes) -> np.ndarray:
    """Tell for each word whether it holds any of some bytes."""
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    flags = buffer[offsets[0] : offsets[-1]].tobytes().translate(table.data)
    counts = np.frombuffer(flags, bool).nonzero()[0].searchsorted(offsets - offsets[0])
    return counts[1:] > counts[:-1]


@kernel(inline="always")
def hash_bytes(data: np.ndarray, start: int, stop: int) -> int:
    """Return the 64-bit FNV-1a hash of ``data[start:stop]``, folded to 32 bits."""
    state = np.uint64(_FNV_START)
    for at in range(start, stop):
        state = (state ^ np.uint64(data[at])) * np.uint64(_FNV_PRIME)
    return np.int64((state ^ (state >> np.uint64(32))) & np.uint64(0xFFFFFFFF))  # type: ignore[return-value]


@kernel(inline="always")
def find_slot(
    buffer: np.ndarray,
    offsets: np.ndarray,
    index: np.ndarray,
    data: np.ndarray,
    start: int,
    stop: int,
) -> int:
    """Return the slot of ``index`` that holds ``data[start:stop]``, or where it would go."""
    mask = len(index) - 1
    slot = hash_bytes(data, start, stop) & mask
    length = stop - start
    while index[slot] != EMPTY:
        begin = offsets[index[slot]]
        if offsets[index[slot] + 1] - begin == length:
            at = 0
            while at < length and buffer[begin + at] == data[start + at]:
                at += 1
            if at == length:
                break
        slot = (slot + 1) & mask
    return slot


def _plain_hash(word: bytes) -> int:
    state = _FNV_START
    for byte in word:
        state = (state ^ byte) * _FNV_PRIME & 0xFFFFFFFFFFFFFFFF
    return (state ^ state >> 32) & 0xFFFFFFFF


def _plain_hashes(buffer: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Hash many words together, a byte of each at a time."""
    order = np.argsort(offsets[:-1] - offsets[1:])  # the longest first
    starts, lengths = offsets[:-1][order], np.diff(offsets)[order]
    state, n_long = np.full(len(order), _FNV_START, np.uint64), min(_FEW_WORDS, len(order))
    for at in range(lengths[n_long:].max(initial=0)):
        live = state[: len(order) - lengths[::-1].searchsorted(at, "right")]
        live ^= buffer.take(starts[: len(live)] + at)
        live *= np.uint64(_FNV_PRIME)
    hashes = np.empty(len(order), np.int64)
    hashes[order] = (state ^ state >> np.uint64(32)) & np.uint64(0xFFFFFFFF)
    for row in order[:n_long].tolist():
        hashes[row] = _plain_hash(buffer[offsets[row] : offsets[row + 1]].tobytes())
    return hashes


def _plain_slot(buffer: Any, offsets: Any, index: Any, word: bytes, slot: int) -> int:
    """Return what ``find_slot`` does, from memory views and the word's hash."""
    mask = len(index) - 1
    while (row := index[slot & mask]) != EMPTY and buffer[offsets[row] : offsets[row + 1]] != word:
        slot += 1
    return slot & mask


@find_slot.in_python
def _(buffer: Any, offsets: Any, index: Any, data: np.ndarray, start: int, stop: int) -> int:
    word = data[start:stop].tobytes()
    return _plain_slot(buffer.data, offsets.data, index.data, word, _plain_hash(word))


def _plain_slots(
    buffer: np.ndarray, offsets: np.ndarray, index: np.ndarray, queries: Packed
) -> Iterator[int]:
    """Yield the slot of each query, in the index as it is by then."""
    bounds = queries[1]
    data = queries[0][bounds[0] : bounds[-1]].tobytes()
    words = [data[start:stop] for start, stop in pairwise((bounds - bounds[0]).tolist())]
    find = partial(_plain_slot, buffer.data, offsets.data, index.data)
    is_few = len(words) < 4 * _FEW_WORDS
    return map(find, words, map(_plain_hash, words) if is_few else _plain_hashes(*queries).tolist())


def _plain_rows(buffer: np.ndarray, offsets: np.ndarray, index: np.ndarray, queries: Packed) -> Any:
    """Search for many words together, a slot of each at a time."""
    slots, lengths = _plain_hashes(*queries), np.diff(queries[1])
    rows, waiting = np.full(len(slots), EMPTY), np.arange(len(slots))
    while len(waiting) >= _FEW_WORDS:
        found = index.take(slots[waiting] & len(index) - 1)
        waiting, found = waiting[found != EMPTY], found[found != EMPTY]
        is_equal = offsets[1:][found] - offsets[found] == lengths[waiting]
        listed, bounds = take(buffer, offsets, found[is_equal])
        differences = np.flatnonzero(listed != take(*queries, waiting[is_equal])[0])
        is_equal[is_equal] = np.diff(differences.searchsorted(bounds)) == 0
        rows[waiting[is_equal]] = found[is_equal]
        waiting = waiting[~is_equal]
        slots[waiting] += 1
    rows[waiting] = index[list(_plain_slots(buffer, offsets, index, take(*queries, waiting)))]
    return rows


def find_row(buffer: np.ndarray, offsets: np.ndarray, index: np.ndarray, word: str) -> int:
    """Return the row of one word, or ``EMPTY``."""
    encoded, rows = word.encode("utf-8", "surrogatepass"), index.data
    return rows[_plain_slot(buffer.data, offsets.data, rows, encoded, _plain_hash(encoded))]


def _plain_seconds(offsets: np.ndarray) -> float:
    return 1e-5 + 1e-6 * len(offsets) + 3e-8 * int(offsets[-1] - offsets[0])


@kernel
def _fill_index(buffer: np.ndarray, offsets: np.ndarray, index: np.ndarray) -> np.ndarray:
    first = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(first)):
        slot = find_slot(buffer, offsets, index, buffer, offsets[row], offsets[row + 1])
        if index[slot] == EMPTY:
            index[slot] = row
        first[row] = index[slot]
    return first


def build_index(
    buffer: np.ndarray, offsets: np.ndarray, capacity: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash index, and for each row the first row that holds the same word.

    The index has room for ``capacity`` words, if that is more than there are.
    """
    index = np.full(1 << (2 * max(len(offsets) - 1, capacity)).bit_length(), EMPTY, np.int32)
    if compiling_pays(_fill_index, _plain_seconds(offsets)):
        return index, _fill_index(read_only(buffer), read_only(offsets), index)
    rows, slots = index.data, []
    for row, slot in enumerate(_plain_slots(buffer, offsets, index, (buffer, offsets))):
        if rows[slot] == EMPTY:
            rows[slot] = row
        slots.append(slot)
    return index, index[slots].astype(np.int64)


@kernel
def _find_rows(
    buffer: np.ndarray,
    offsets: np.ndarray,
    index: np.ndarray,
    query_buffer: np.ndarray,
    query_offsets: np.ndarray,
) -> np.ndarray:
    rows = np.empty(len(query_offsets) - 1, np.int64)
    for query in range(len(rows)):
        start, stop = query_offsets[query], query_offsets[query + 1]
        rows[query] = index[find_slot(buffer, offsets, index, query_buffer, start, stop)]
    return rows


def find_rows(
    buffer: np.ndarray,
    offsets: np.ndarray,
    index: np.ndarray,
    query_buffer: np.ndarray,
    query_offsets: np.ndarray,
) -> np.ndarray:
    """Return the row of each query word, or ``EMPTY``."""
    if compiling_pays(_find_rows, _plain_seconds(query_offsets) / 3):
        return _find_rows(buffer, offsets, index, query_buffer, query_offsets)
    if len(query_offsets) > 8 * _FEW_WORDS:
        return _plain_rows(buffer, offsets, index, (query_buffer, query_offsets))
    slots = _plain_slots(buffer, offsets, index, (query_buffer, query_offsets))
    return index[list(slots)].astype(np.int64)


@kernel
def _gather(buffer: np.ndarray, starts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    gathered = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        for at in range(offsets[row + 1] - offsets[row]):
            gathered[offsets[row] + at] = buffer[starts[row] + at]
    return gathered


def take(
    buffer: np.ndarray, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the buffer and offsets of the words in the given rows."""
    return take_spans(buffer, offsets[:-1][rows], offsets[1:][rows])


def take_spans(buffer: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Packed:
    """Return the buffer and offsets of some stretches of a buffer."""
    starts, taken_offsets = np.ascontiguousarray(starts), np.zeros(len(starts) + 1, np.int64)
    np.cumsum(stops - starts, out=taken_offsets[1:])
    n_bytes = int(taken_offsets[-1])
    # NumPy needs 16 bytes of positions for each byte that it takes.
    if n_bytes > 2**22 or compiling_pays(_gather, 1e-5 + 1e-8 * n_bytes):
        return _gather(read_only(buffer), starts, taken_offsets), taken_offsets
    positions = np.repeat(starts - taken_offsets[:-1], np.diff(taken_offsets))
    positions += np.arange(n_bytes)
    return buffer[positions], taken_offsets
