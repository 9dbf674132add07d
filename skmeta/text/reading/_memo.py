"""The one memo of what a chunk becomes.

A memo numbers the chunks that it meets. A cutter turns chunks into numbers, such as the rows of
their pieces or the columns of their n-grams, and the memo calls it once for each chunk.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable
from itertools import count, islice
from typing import Any

import numpy as np

from skmeta._utils import strings
from skmeta._utils.arrays import GrowingArray, Ragged
from skmeta._utils.cache import shared_cache
from skmeta._utils.locks import ForkSafeLock
from skmeta.text.reading._numbering import Numbering, drop_repeats, find_chunks, number_chunks

#: From chunks to a list of numbers for each, which must depend on that chunk alone.
Cutter = Callable[[list[str]], Ragged]
#: From chunks as they were written to chunks as cutters get them, with the same condition.
Prepare = Callable[[list[str]], list[str]]

# A memo that has grown past this is let go, and the next call starts a new one.
_MAX_BYTES = 2**27
_BYTES_PER_CHUNK, _CHUNKS_PER_CUT = 150, 2**15
_MIN_COMPILED_CHARACTERS, _SECONDS_PER_CHARACTER = 4000, 1e-8
# In so much text, most chunks are repeats, which need not become strings.
_MIN_REPEATING_CHARACTERS = 2**17
_NOTHING = Ragged(np.empty(0, np.int32), np.zeros(1, np.int64))


class Memo:
    """Chunks by number, and their cuts.

    It only grows, and shows new entries when they are whole. So an array that it has handed out
    stays valid, whatever other threads or an interrupt do.
    """

    def __init__(self, key: object = None, prepare: Prepare | None = None) -> None:
        #: Each chunk as it was written, and as cutters get it: as ``prepare`` returned it.
        self.written: list[str] = []
        self.chunks: list[str] = []
        self._key, self._prepare, self._lock = key, prepare, ForkSafeLock()
        self._number_of: dict[str, int] = defaultdict(count().__next__)
        self._n_characters = self._room = 0
        # The cuts, and the larger arrays whose starts they are.
        self._cuts: dict[Cutter, tuple[Ragged, GrowingArray, GrowingArray]] = {}
        # The same numbers by a chunk's bytes, which spares much text from becoming strings.
        self._index: tuple[Numbering, GrowingArray] | None = None

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes."""
        arrays: list[Any] = [room.array for _, *rooms in self._cuts.values() for room in rooms]
        arrays += [self._index[0], self._index[1].array] if self._index else []
        own = _BYTES_PER_CHUNK * len(self.chunks) + 4 * self._n_characters
        return own + sum(array.nbytes for array in arrays)

    def numbers(self, chunks: list[str]) -> np.ndarray:
        """Return the number of each chunk."""
        with self._lock:
            numbers = np.fromiter(map(self._number_of.__getitem__, chunks), np.int32, len(chunks))
            self._list_new_chunks()
        return numbers

    def _list_new_chunks(self) -> None:
        if n_new := len(self._number_of) - len(self.chunks):
            new = list(islice(reversed(self._number_of), n_new))[::-1]
            self._n_characters += (n_characters := sum(map(len, new)))
            self.written[len(self.chunks) :] = new
            self.chunks += self._prepare(new) if self._prepare else new
            self._count_growth(_BYTES_PER_CHUNK * n_new + 4 * n_characters)

    def split(self, texts: list[str], separator: str | None = None) -> Ragged:
        """Return the numbers of each text's chunks, which stand between any spaces or only " "."""
        size = sum(map(len, texts))
        if size >= _MIN_COMPILED_CHARACTERS and number_chunks.pays(_SECONDS_PER_CHARACTER * size):
            return self._split_bytes(texts, separator)
        if size >= _MIN_REPEATING_CHARACTERS:
            data, (edges, ends) = find_chunks(texts, separator, is_compiled=False)
            places, fewer = drop_repeats(data, edges)
            return Ragged(self.numbers(_spell(data, fewer)).take(places), ends)
        numbers: list[int] = []
        bounds, number_of = [0], self._number_of.__getitem__
        with self._lock:
            # A text at a time, while its chunks are in the processor's cache.
            for text in texts:
                chunks = text.split(separator)
                numbers += map(number_of, filter(None, chunks) if separator else chunks)
                bounds.append(len(numbers))
            self._list_new_chunks()
        return Ragged(np.fromiter(numbers, np.int32, len(numbers)), np.array(bounds, np.int64))

    def _split_bytes(self, texts: list[str], separator: str | None) -> Ragged:
        data, (edges, bounds) = find_chunks(texts, separator, is_compiled=True)
        with self._lock:
            # It is taken out while in use, so that an interrupt cannot leave it half done.
            numbering, known = self._index or (Numbering(), GrowingArray((), np.int32))
            self._index = None
            found, new = numbering(data, edges)
            if len(new):
                known.append(self.numbers(_spell(data, new)))
            self._index = numbering, known
            if len(new):
                self._count_growth(len(data))
            return Ragged(known.rows.take(found), bounds)

    def cuts(self, cutter: Cutter) -> Ragged:
        """Return what a cutter makes of every chunk so far, by the chunks' numbers."""
        cuts = self._cuts[cutter][0] if cutter in self._cuts else _NOTHING
        if len(cuts.bounds) > len(self.chunks):
            return cuts
        with self._lock:
            while len(cuts.bounds) <= len(self.chunks):
                cuts = self._cut_more(cutter)
        return cuts

    def _cut_more(self, cutter: Cutter) -> Ragged:
        cuts, *rooms = self._cuts.get(cutter) or (_NOTHING,)
        n_cut = len(cuts.bounds) - 1
        if not (waiting := self.chunks[n_cut : n_cut + _CHUNKS_PER_CUT]):
            return cuts
        new = cutter(waiting)
        values, bounds = rooms or (GrowingArray((), new.values.dtype), GrowingArray((), np.int64))
        # An interrupt may have left more. The last bound is written again, with the same value.
        values.length, bounds.length = len(cuts.values), n_cut
        bounds.append(values.length + new.bounds)
        values.append(new.values)
        self._cuts[cutter] = (cuts := Ragged(values.rows, bounds.rows)), values, bounds
        self._count_growth(new.values.nbytes + new.bounds.nbytes)
        return cuts

    def _count_growth(self, n_bytes: int) -> None:
        """Tell the cache the memo's size, whenever that has grown by a hundredth."""
        self._room -= n_bytes
        if self._room >= 0 or self._key is None or shared_cache.get(self._key) is not self:
            return
        if (size := self.nbytes) <= _MAX_BYTES:
            self._room = size // 100
            shared_cache.put(self._key, self, size)
        else:
            shared_cache.remove(self._key)


def _spell(data: np.ndarray, edges: np.ndarray) -> list[str]:
    spelt, offsets = strings.take_spans(data, edges[:, 0], edges[:, 1] + 1)
    spelt[offsets[1:] - 1] = ord(" ")
    return spelt.tobytes().decode("utf-8", "surrogatepass").split(" ")[:-1]


class MemoKeeper:
    """Keeps a memo in the shared cache, where it counts towards the limit, while it lives itself.

    The memo holds its cutters, so these must not hold the keeper.
    """

    def __init__(self, prepare: Prepare | None = None) -> None:
        self._key, self._prepare = object(), prepare
        weakref.finalize(self, shared_cache.remove, self._key)

    def memo(self) -> Memo:
        """Return the memo, or a new one if the cache has let it go."""
        if (memo := shared_cache.get(self._key)) is None:
            shared_cache.put(self._key, memo := Memo(self._key, self._prepare), 0)
        return memo
