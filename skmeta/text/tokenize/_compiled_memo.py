"""The memo for large work: pieces and their tokens in arrays, which small kernels read."""

import secrets
from typing import Any

import numpy as np

from skmeta._utils import strings
from skmeta._utils.compiled import compiling_pays, kernel
from skmeta._utils.strings import EMPTY
from skmeta.text.tokenize._batch import cut_pieces
from skmeta.text.tokenize._characters import SEPARATOR
from skmeta.text.tokenize._compounds import may_join
from skmeta.text.tokenize._memo import Tokens
from skmeta.text.tokenize._rules import Cutter

_BUCKET_BITS = 17
# For each length, the masks that keep so many bytes of two consecutive integers.
_MASKS = (np.tri(17, 16, -1, np.uint8) * 0xFF).view(np.int64).T.copy()
_GOLDEN_RATIO = 0x61C8864680B583EB  # as a fraction of 2**64: the usual multiplier for hashing


def compiled_memo_pays(seconds: float) -> bool:
    """Tell whether to compile the kernels, for work that takes so long without them."""
    return compiling_pays(_number, seconds / 2)  # there are several


@kernel
def _number(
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
    """Write the number of each piece, and the positions of the new ones; return the new sizes.

    ``windows`` holds the eight bytes from each position of the text on. An entry is the position of
    the next one in its bucket, a number and a length in one integer, and then a piece's bytes.
    A new one goes last, as the pieces that came first are the frequent ones.
    """
    n_known = count
    for piece in range(len(numbers)):
        start, length = edges[piece, 0], edges[piece, 1] - edges[piece, 0]
        # The bytes go where a new entry would have them. Unsigned indexes spare a test.
        mixed, end = seed, size + 2
        for at in range(0, length, 16):
            kept = np.uint64(min(length - at, 16))
            head = windows[np.uint64(start + at)] & _MASKS[0, kept]
            tail = windows[np.uint64(start + at + 8)] & _MASKS[1, kept]
            mixed = (mixed ^ head) * _GOLDEN_RATIO
            mixed = (mixed ^ mixed >> 32 ^ tail) * _GOLDEN_RATIO
            entries[np.uint64(end)], entries[np.uint64(end + 1)] = head, tail
            end += 2
        bucket = mixed >> 64 - _BUCKET_BITS & (1 << _BUCKET_BITS) - 1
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
            entries[size], entries[size + 1], new[count - n_known] = 0, length << 32 | count, piece
            entry, size, count = size, end, count + 1
        numbers[piece] = entries[np.uint64(entry + 1)] & 0xFFFFFFFF
    return size, count


@kernel
def _mark_joins(numbers: np.ndarray, facts: np.ndarray, bits: np.ndarray, out: np.ndarray) -> None:
    for piece in range(1, len(numbers)):
        out[piece] = may_join(bits, facts[numbers[piece - 1], 3], facts[numbers[piece], 2])


@kernel
def _replay(
    numbers: np.ndarray,
    bounds: np.ndarray,
    facts: np.ndarray,
    tokens: np.ndarray,
    keep_punctuation: bool,
    rows: np.ndarray,
    lengths: np.ndarray,
) -> int:
    count = 0
    for text in range(len(lengths)):
        count_before = count
        for number in numbers[bounds[text] : bounds[text + 1]]:
            for at in range(facts[number, 0], facts[number, 1]):
                rows[np.uint64(count)] = tokens[np.uint64(at)] >> 1
                count += (keep_punctuation | ~tokens[np.uint64(at)]) & 1
        lengths[text] = count - count_before
    return count


def _with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    if used + more <= len(array):
        return array
    larger = np.empty((used + used // 2 + more, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


class CompiledMemo:
    """The pieces by number, and their tokens."""

    def __init__(self, cutter: Cutter) -> None:
        self._cutter, self.n_bytes_cut = cutter, 0
        # No text can be written to fill one bucket. The seed has no bearing on the tokens.
        self._seed = secrets.randbits(63)
        self._buckets = np.zeros(1 << _BUCKET_BITS, np.int32)
        # Entry 0 ends a bucket, and piece 0 is the empty one.
        self._entries, self._n_entries = np.zeros(1, np.int64), 1
        # As in ``Cuts``.
        self._facts, self._n_pieces = np.zeros((1, 4), np.int64), 1
        self._tokens, self._n_tokens = np.zeros(0, np.int64), 0
        self._unknown: list[str] = []

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes."""
        arrays = self._buckets, self._entries, self._facts, self._tokens
        return sum(array.nbytes for array in arrays) + 80 * len(self._unknown)

    def tokenize(self, texts: list[str], keep_punctuation: bool, list_unknown: bool) -> Tokens:
        """Return the tokens of some texts."""
        joined = SEPARATOR.join(["", *texts, " " * 16])
        data = np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8)
        offsets = np.flatnonzero(data == ord(SEPARATOR))
        if len(offsets) > len(texts) + 1:
            texts = [text.replace(SEPARATOR, " ") for text in texts]
            return self.tokenize(texts, keep_punctuation, list_unknown)
        is_text = data > ord(" ")
        edges = (np.flatnonzero(is_text[1:] != is_text[:-1]) + 1).reshape(-1, 2)
        bounds = np.searchsorted(edges.ravel(), offsets, side="right") // 2
        numbers = self._numbers_of(data, edges)
        if self._cutter.joins:
            joins = np.zeros(len(numbers) + 1, bool)  # with the piece before
            _mark_joins(numbers, self._facts, self._cutter.bits, joins)
            joins[bounds] = False
            firsts, lasts = np.flatnonzero(joins[1:] != joins[:-1]).reshape(-1, 2).T
            numbers[joins[:-1]] = 0
            numbers[firsts] = self._numbers_of(
                data, np.stack([edges[firsts, 0], edges[lasts, 1]], 1)
            )
        rows, lengths = np.empty(len(data), np.int32), np.empty(len(texts), np.int64)
        count = _replay(numbers, bounds, self._facts, self._tokens, keep_punctuation, rows, lengths)
        rows = rows[:count]
        unknown = [self._unknown[~row] for row in rows[rows < 0].tolist()] if list_unknown else []
        return Tokens(np.maximum(rows, EMPTY), lengths, unknown)

    def _numbers_of(self, data: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return the numbers of the pieces between some edges, and learn those that are new."""
        windows = np.ndarray(len(data) - 7, np.int64, data, strides=(1,))
        self._entries = _with_room(self._entries, self._n_entries, 4 * len(edges) + len(data) // 8)
        numbers, new = np.empty((2, len(edges)), np.uint32)
        table = self._seed, self._buckets, self._entries, self._n_entries, self._n_pieces
        self._n_entries, count = _number(windows, edges, *table, numbers, new)
        if count > self._n_pieces:
            spans = edges.take(new[: count - self._n_pieces], axis=0) + np.array([0, 1])
            self._learn(*strings.take(data, spans.ravel(), np.arange(0, spans.size, 2)))
        return numbers

    def _learn(self, buffer: np.ndarray, offsets: np.ndarray) -> None:
        """Cut pieces, each of which comes with the space after it."""
        buffer[offsets[1:] - 1] = ord(SEPARATOR)
        self.n_bytes_cut += len(buffer)
        facts, tokens = cut_pieces(self._cutter, buffer, offsets, self._unknown)
        facts[:, :2] += self._n_tokens
        self._facts = _with_room(self._facts, self._n_pieces, len(facts))
        self._facts[self._n_pieces :][: len(facts)] = facts
        self._tokens = _with_room(self._tokens, self._n_tokens, len(tokens))
        self._tokens[self._n_tokens :][: len(tokens)] = tokens
        self._n_pieces += len(facts)
        self._n_tokens += len(tokens)
