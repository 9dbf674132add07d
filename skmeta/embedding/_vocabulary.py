"""An immutable list of distinct words that compiled code can search."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, overload

import numpy as np

from skmeta._utils import strings
from skmeta._utils.threads import row_blocks


def as_word_list(words: Iterable[str]) -> list[str]:
    """Return ``words`` as a list, refusing whatever would iterate as something else."""
    if isinstance(words, str | bytes):
        raise TypeError(f"Expected a list of words; got the single {words!r}. Pass [word].")
    shape = getattr(words, "shape", ())
    if len(shape) > 1:
        if tuple(shape[1:]) != (1,):
            raise ValueError(f"Expected one column of words; got shape {shape}. Pass one column.")
        words = np.asarray(words)[:, 0]
    listed = list(words)
    if set(map(type, listed)) - {str, np.str_}:
        for position, word in enumerate(listed):
            if not isinstance(word, str):
                convert = "bytes.decode" if isinstance(word, bytes) else "str"
                mend = (
                    "If pandas read them, pass it keep_default_na=False, as 'null' is a word."
                    if str(word) in ("nan", "None", "<NA>")
                    else f"Convert them first, as in Embedding(map({convert}, keys), vectors)."
                )
                raise TypeError(
                    f"Words must be strings; got {word!r} at position {position}. {mend}"
                )
    return listed


class Vocabulary(Sequence[str]):
    """Distinct words in a fixed order: one UTF-8 buffer, its offsets and a hash index."""

    def __init__(self, buffer: np.ndarray, offsets: np.ndarray, index: np.ndarray | None = None):
        # Equal vocabularies have equal arrays, which digests and native files rely on.
        buffer = buffer[offsets[0] : offsets[-1]]
        offsets = offsets - offsets[0] if offsets[0] else offsets
        if index is None:
            index, first = strings.build_index(buffer, offsets)
            repeated = np.flatnonzero(first != np.arange(len(first)))
            if len(repeated):
                row = repeated[0]
                [word] = strings.unpack(buffer, offsets[row : row + 2])
                raise ValueError(
                    f"Words must be distinct, but {word!r} "
                    f"is at positions {first[row]} and {row} ({len(repeated)} repeated in all). "
                    "Keep one vector for each word."
                )
        self.buffer = strings.read_only(buffer)
        self.offsets = strings.read_only(offsets)
        self.index_slots = strings.read_only(index)

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "Vocabulary":
        """Return the vocabulary of distinct strings."""
        return words if isinstance(words, cls) else cls(*strings.pack(as_word_list(words)))

    def find(self, words: Iterable[str]) -> np.ndarray:
        """Return the row of each word, or -1 where it is not listed."""
        if isinstance(words, Vocabulary):
            return self.find_packed(words.buffer, words.offsets)
        return self.find_packed(*strings.pack(as_word_list(words), "surrogatepass"))

    def find_packed(self, buffer: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return what ``find`` does, for words that are in one buffer."""
        queries = map(strings.read_only, (buffer, offsets))
        return strings.find_rows(self.buffer, self.offsets, self.index_slots, *queries)

    def row(self, word: str) -> int:
        """Return the row of one word, or -1."""
        return strings.find_row(self.buffer, self.offsets, self.index_slots, word)

    def holding(self, wanted: bytes) -> Iterator[tuple[np.ndarray, list[str]]]:
        """Yield, a block at a time, the rows and the words that hold any of some bytes."""
        for block in row_blocks(len(self), 16_384):
            holds = strings.holds_any(
                self.buffer, self.offsets[block.start : block.stop + 1], wanted
            )
            if len(rows := block.start + np.flatnonzero(holds)):
                yield rows, self.take(rows)

    def take(self, rows: np.ndarray) -> list[str]:
        """Return the words in the given rows."""
        return strings.unpack(*strings.take(self.buffer, self.offsets, rows))

    def subset(self, rows: np.ndarray) -> "Vocabulary":
        """Return the vocabulary of the given, distinct rows."""
        return Vocabulary(*strings.take(self.buffer, self.offsets, rows))

    @property
    def nbytes(self) -> int:
        """The memory that the three arrays take."""
        return self.buffer.nbytes + self.offsets.nbytes + self.index_slots.nbytes

    def index(self, word: Any, start: int = 0, stop: int | None = None) -> int:
        """Return the row of ``word``, in constant time."""
        row = self.row(word) if isinstance(word, str) else -1
        if row not in range(len(self))[start:stop]:
            raise ValueError(f"{word!r} is not in the vocabulary.")
        return row

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, key: int) -> str: ...
    @overload
    def __getitem__(self, key: slice) -> list[str]: ...
    def __getitem__(self, key: int | slice) -> str | list[str]:
        if isinstance(key, slice):
            return self.take(np.arange(*key.indices(len(self))))
        row = range(len(self))[key]
        return self.buffer[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        for block in row_blocks(len(self), 65_536):
            yield from strings.unpack(self.buffer, self.offsets[block.start : block.stop + 1])

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.row(word) >= 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Vocabulary):
            return np.array_equal(self.offsets, other.offsets) and np.array_equal(
                self.buffer, other.buffer
            )
        if isinstance(other, list | tuple):
            return len(self) == len(other) and list(self) == list(other)
        return NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.buffer, self.offsets, self.index_slots)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        shown = [*map(repr, self[:5]), *(["..."] if len(self) > 5 else [])]
        return f"Vocabulary([{', '.join(shown)}])"
