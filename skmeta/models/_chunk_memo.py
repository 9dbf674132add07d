"""The pieces of much text. A chunk between two spaces that was met before never reaches Python."""

from collections import deque
from weakref import WeakKeyDictionary

import numpy as np

from skmeta._utils import strings
from skmeta._utils.arrays import with_room
from skmeta._utils.compiled import kernel
from skmeta.embedding import Pieces
from skmeta.text.reading import Numbering

# A tokenizer keeps a memo for each of a few threads, of about 250,000 chunks at most.
_MAX_MEMOS, _MAX_MEMO_BYTES = 4, 2**24
_SPACE = ord(" ")


@kernel
def _expand(
    numbers: np.ndarray, bounds: np.ndarray, chunk_rows: np.ndarray, chunk_bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Put each chunk's rows in its place; return those, and where each text's end."""
    count = 0
    for number in numbers:
        count += chunk_bounds[number + 1] - chunk_bounds[number]
    rows, row_bounds = np.empty(count, np.int32), np.zeros(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        for chunk in range(bounds[text], bounds[text + 1]):
            for at in range(chunk_bounds[numbers[chunk]], chunk_bounds[numbers[chunk] + 1]):
                rows[count] = chunk_rows[at]
                count += 1
        row_bounds[text + 1] = count
    return rows, row_bounds


class _ChunkMemo:
    """The chunks by number, and their rows."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._rows, self._bounds = np.empty(0, np.int32), np.zeros(1, np.int64)

    @property
    def nbytes(self) -> int:
        return self._numbering.nbytes + self._rows.nbytes + self._bounds.nbytes

    def rows_of(self, pieces: Pieces, texts: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
        data = np.frombuffer(b" ".join([b"", *texts, bytes(Numbering.MARGIN)]), np.uint8)
        [spaces] = (data == _SPACE).nonzero()
        edges = np.empty((len(spaces) - 1, 2), np.int64)
        edges[:, 0], edges[:, 1] = spaces[:-1] + 1, spaces[1:]
        numbers, new = self._numbering(data, edges)
        if len(new):
            self._learn(*pieces.of_new_chunks(strings.unpack(*strings.take_spans(data, *new.T))))
        ends = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, out=ends[1:])
        return _expand(numbers, spaces.searchsorted(ends), self._rows, self._bounds)

    def _learn(self, rows: np.ndarray, bounds: np.ndarray) -> None:
        n_known = self._numbering.count - (len(bounds) - 1)
        n_rows = self._bounds[n_known]
        self._rows = with_room(self._rows, n_rows, len(rows))
        self._rows[n_rows:][: len(rows)] = rows
        self._bounds = with_room(self._bounds, n_known, len(bounds))
        self._bounds[n_known:][: len(bounds)] = n_rows + bounds


_idle_memos: WeakKeyDictionary[Pieces, deque[_ChunkMemo]] = WeakKeyDictionary()


def rows_of_texts(pieces: Pieces, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return what ``pieces.of_texts`` does, by compiled code."""
    if not pieces.splits_at_spaces:
        return pieces.of_texts(texts)
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:
        return pieces.of_texts(texts)
    # A memo is taken out while in use, so that no other thread or interrupt can spoil it.
    idle = _idle_memos.setdefault(pieces, deque(maxlen=_MAX_MEMOS))
    try:
        memo = idle.pop()
    except IndexError:
        memo = _ChunkMemo()
    found = memo.rows_of(pieces, encoded)
    if memo.nbytes <= _MAX_MEMO_BYTES:
        idle.append(memo)
    return found
