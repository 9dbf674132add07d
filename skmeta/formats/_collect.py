"""Choose the rows to keep as a file streams past, and gather them in little spare memory."""

from contextlib import suppress
from typing import Any

import numpy as np

from skmeta._utils import strings
from skmeta._utils.compiled import kernel
from skmeta._utils.strings import find_slot
from skmeta._utils.threads import row_blocks
from skmeta.formats._errors import MAX_WORDS, VectorFileError, counted, quote, warn
from skmeta.formats._options import ReadOptions, TableArrays

Packed = tuple[np.ndarray, np.ndarray]


def cast(vectors: np.ndarray, dtype: Any) -> np.ndarray:
    """Convert to ``dtype``; what overflows becomes infinite, for the caller to find."""
    with np.errstate(over="ignore", invalid="ignore"):
        return vectors.astype(dtype, copy=False)


def first_non_finite(vectors: np.ndarray) -> int | None:
    """Return the first row that holds NaN or infinity, or None."""
    for block in row_blocks(len(vectors), max(2**20 // vectors.shape[1], 1)):
        finite = np.isfinite(vectors[block])
        if not finite.all():
            return block.start + int(finite.all(axis=1).argmin())
    return None


class GrowingArray:
    """An array that rows are appended to. It is resized in place, so it never exists twice."""

    def __init__(self, row_shape: tuple[int, ...], dtype: Any) -> None:
        self.array = np.empty((0, *row_shape), dtype)
        self.length = 0

    def reserve(self, n_rows: int) -> None:
        """Make room for ``n_rows`` in all."""
        if n_rows <= len(self.array):
            return
        if self.length:
            n_rows = max(n_rows, len(self.array) * 9 // 8)
            self.array.resize((n_rows, *self.array.shape[1:]), refcheck=False)
        else:  # costs no memory until it is written to
            self.array = np.empty((n_rows, *self.array.shape[1:]), self.array.dtype)

    def append(self, rows: np.ndarray) -> None:
        """Add rows at the end."""
        self.reserve(self.length + len(rows))
        self.array[self.length : self.length + len(rows)] = rows
        self.length += len(rows)

    def finish(self) -> np.ndarray:
        """Return the rows, and give the spare room back."""
        self.array.resize((self.length, *self.array.shape[1:]), refcheck=False)
        return self.array


@kernel
def _add_new_words(
    buffer: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    n_words: int,
    max_words: int,
    data: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """Append the words not yet listed; return whether each was new, up to the last one needed."""
    is_new = np.zeros(len(bounds) - 1, np.bool_)
    for word in range(len(is_new)):
        if n_words == max_words:
            return is_new[:word]
        start, stop = bounds[word], bounds[word + 1]
        slot = find_slot(buffer, offsets, slots, data, start, stop)
        if slots[slot] == strings.EMPTY:
            for at in range(stop - start):
                buffer[offsets[n_words] + at] = data[start + at]
            offsets[n_words + 1] = offsets[n_words] + stop - start
            slots[slot] = n_words
            n_words += 1
            is_new[word] = True
    return is_new


class WordFilter:
    """Apply ``encoding``, ``prefix``, ``lowercase`` and ``max_words``, and drop repeated words."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        self.n_seen = 0
        self._max_words = min(int(options.max_words or MAX_WORDS), MAX_WORDS + 1)
        self._buffer = GrowingArray((), np.uint8)
        self._offsets = GrowingArray((), np.int64)
        self._offsets.append(np.zeros(1, np.int64))
        self._slots = np.full(1, strings.EMPTY, np.int32)
        self._n_repeated = self._n_undecodable = 0
        self._repeated = self._undecodable = self._first_word = ""

    def __len__(self) -> int:
        return self._offsets.length - 1

    @property
    def is_full(self) -> bool:
        """Whether ``max_words`` words have been kept."""
        return len(self) == self.options.max_words

    def decode(self, words: Packed, codec: str) -> tuple[Packed, np.ndarray]:
        """Return the words in UTF-8, and the positions of those with bytes that were escaped."""
        buffer, offsets = words
        if codec == "utf-8" and is_utf8(buffer, offsets):
            return words, np.empty(0, np.int64)
        data, bounds = buffer.tobytes(), offsets.tolist()
        decoded, escaped = [], []
        for position in range(len(bounds) - 1):
            word = data[bounds[position] : bounds[position + 1]]
            try:
                decoded.append(word.decode(codec))
            except UnicodeError:
                decoded.append(word.decode(codec, "backslashreplace"))
                escaped.append(position)
        return strings.pack(decoded, "backslashreplace"), np.array(escaped, np.int64)

    def admit(self, words: Packed, escaped: np.ndarray | None = None) -> np.ndarray:
        """Return the positions of the words to keep, among the next ones of the file."""
        n_offered = len(words[1]) - 1
        if n_offered and not self.n_seen:
            self._first_word = _word_at(words, 0)
        positions, words = self._respell(words)
        buffer, offsets = map(strings.read_only, words)
        self._make_room(len(positions), int(offsets[-1] - offsets[0]))
        is_new = _add_new_words.compiled_or_plain(8e-6 * len(positions))(
            self._buffer.array,
            self._offsets.array,
            self._slots,
            len(self),
            self._max_words,
            buffer,
            offsets,
        )
        kept = positions[: len(is_new)][is_new]
        self._offsets.length += len(kept)
        self._buffer.length = int(self._offsets.array[len(self)])
        if len(self) == MAX_WORDS and not self.is_full:
            raise VectorFileError(f"{self.name} has over {MAX_WORDS:,} words. Pass max_words.")
        self.n_seen += int(kept[-1]) + 1 if self.is_full and len(kept) else n_offered
        if len(kept) < len(is_new):
            self._n_repeated += len(is_new) - len(kept)
            self._repeated = self._repeated or quote(_word_at(words, int(is_new.argmin())))
        if escaped is not None and len(escaped) and len(escaped := np.intersect1d(escaped, kept)):
            self._n_undecodable += len(escaped)
            example = _word_at(words, int(np.searchsorted(positions, escaped[0])))
            self._undecodable = self._undecodable or quote(example)
        return kept

    def _respell(self, words: Packed) -> tuple[np.ndarray, Packed]:
        buffer, offsets = words
        positions = np.arange(len(offsets) - 1)
        if self.options.prefix:
            prefix = self.options.prefix.encode("utf-8", "surrogatepass")
            positions = np.flatnonzero(np.diff(offsets) >= len(prefix))
            for at, byte in enumerate(prefix):
                positions = positions[buffer[offsets[positions] + at] == byte]
            words = strings.take_spans(
                buffer, offsets[positions] + len(prefix), offsets[positions + 1]
            )
        if self.options.lowercase:
            words = strings.pack(map(strings.lower_case, strings.unpack(*words)))
        return positions, words

    def _make_room(self, n_words: int, n_bytes: int) -> None:
        self._buffer.reserve(self._buffer.length + n_bytes)
        self._offsets.reserve(self._offsets.length + n_words)
        if 2 * (len(self) + n_words) >= len(self._slots):
            self._slots = strings.build_index(
                self._buffer.array,
                self._offsets.array[: self._offsets.length],
                capacity=len(self) + n_words,
            )[0]

    def finish(self, vectors: np.ndarray) -> TableArrays:
        """Warn of what was mended, and return the kept words with their vectors."""
        if self.n_seen and not len(self):
            raise VectorFileError(
                f"No word of {self.name} starts with {self.options.prefix!r}; the first is "
                f"{quote(self._first_word)}. Change the prefix, or leave it out."
            )
        # Spellings that lowercase=True merges are no fault of the file.
        if self._n_repeated and not self.options.lowercase:
            warn(
                f"{self.name} has {counted(self._n_repeated, 'duplicate word')}, such as "
                f"{self._repeated}. The first vector of each word is kept."
            )
        if self._n_undecodable:
            warn(
                f"{self.name} has {counted(self._n_undecodable, 'word')} with bytes that are not "
                f"{self.options.codec.upper()}, kept with escapes as in {self._undecodable}. A "
                "word may have been cut in mid-character. If the file has another encoding, pass "
                "it, as in encoding='latin-1'."
            )
        self._slots = np.empty(0, np.int32)
        buffer, offsets = self._buffer.finish(), self._offsets.finish()
        return TableArrays(buffer, offsets, strings.build_index(buffer, offsets)[0], vectors)


def _word_at(words: Packed, position: int) -> str:
    return strings.unpack(words[0], words[1][position : position + 2])[0]


def is_utf8(buffer: np.ndarray, offsets: np.ndarray) -> bool:
    """Return whether each packed word, taken alone, is valid UTF-8."""
    if not len(buffer) or buffer.max() < 0x80:
        return True
    for block in row_blocks(len(offsets) - 1, 16_384):
        bounds = offsets[block.start : block.stop + 1]
        try:
            str(buffer[bounds[0] : bounds[-1]].data, "utf-8")
        except UnicodeDecodeError:
            return False
        starts = bounds[: np.searchsorted(bounds, bounds[-1])]
        if (buffer.take(starts) & 0xC0 == 0x80).any():
            return False
    return True


class RowCollector:
    """Gather the rows of a format that has each word beside its vector."""

    def __init__(self, name: str, options: ReadOptions, width: int, codec: str) -> None:
        self.words = WordFilter(name, options)
        self.dtype = options.dtype_or(np.float32)
        self._options, self._codec = options, codec
        self._vectors = GrowingArray((width,), self.dtype)
        self._n_skipped = 0
        self._first_skipped = ""

    def expect(self, n_rows: int) -> None:
        """Make room for the number of rows that the file's size suggests."""
        if not self._options.prefix:
            with suppress(MemoryError):  # most of an unfinished download may be zeros
                self._vectors.reserve(min(n_rows, self._options.max_words or n_rows))

    def add(self, words: Packed, vectors: np.ndarray) -> None:
        """Take the next good rows."""
        kept = self.words.admit(*self.words.decode(words, self._codec))
        self._vectors.append(vectors if len(kept) == len(vectors) else vectors[kept])

    def add_block(
        self, words: Packed, vectors: np.ndarray, bad_before: np.ndarray, fault: str
    ) -> None:
        """Take good rows, among which stood bad ones, before the positions ``bad_before``.

        ``fault`` describes the first bad row. Those past ``max_words`` do not count.
        """
        seen_before = self.words.n_seen
        if len(bad_before) and self._options.on_bad_rows == "error":
            n_good = bad_before[0]
            self.add((words[0], words[1][: n_good + 1]), vectors[:n_good])
            if not self.words.is_full:
                can_skip = self.words.n_seen or len(vectors)
                advice = " To leave such rows out, pass on_bad_rows='skip'." if can_skip else ""
                raise VectorFileError(f"{self.words.name}, {fault}{advice}")
            return
        self.add(words, vectors)
        if self.words.is_full:
            bad_before = bad_before[bad_before < self.words.n_seen - seen_before]
        if len(bad_before):
            self._n_skipped += len(bad_before)
            self._first_skipped = self._first_skipped or fault

    def finish(self, promised: int | None, advice: str = "") -> TableArrays:
        """Compare the rows with the number that a header ``promised``, and return them."""
        name, n_rows = self.words.name, self.words.n_seen + self._n_skipped
        if not self.words.n_seen and self._n_skipped:
            raise VectorFileError(f"{name} has no good row. At {self._first_skipped}")
        if not n_rows and promised != 0:
            raise VectorFileError(f"{name} has a header but no vectors. It may be truncated.")
        if self._n_skipped:
            warn(
                f"Skipped {counted(self._n_skipped, 'bad row')} of {name}. The first is at "
                f"{self._first_skipped}"
            )
        if promised is not None and promised != n_rows and not self.words.is_full:
            cause = "It may be truncated, or cut on purpose. " if n_rows < promised else ""
            warn(
                f"The header of {name} promises {counted(promised, 'word')}, but it has "
                f"{counted(n_rows, 'row')}. {cause}Every row was read.{advice}"
            )
        table = self.words.finish(self._vectors.finish())
        words, n_others = (table.buffer, table.offsets), len(table.vectors) - 1
        if n_others > 1 and _word_at(words, n_others).lower() in ("total", "sum"):
            sums = table.vectors[:-1].sum(axis=0, dtype=np.float64)
            if np.allclose(table.vectors[-1], sums, rtol=1e-3):
                warn(f"The last row of {name} adds up the others. Pass max_words={n_others}.")
        return table._replace(frequency_ordered=not _is_alphabetical(words))


def _is_alphabetical(words: Packed) -> bool:
    """Tell whether words from all through a list are nearly sorted, with or without their case."""
    n_words = len(words[1]) - 1
    if n_words < 20:
        return False
    sample = [_word_at(words, row) for row in range(0, n_words, n_words // 128 + 1)]
    # Collations differ in details, and words of equal frequency are often sorted too.
    orders = (np.argsort(np.array(keys, object)) for keys in (sample, [*map(str.lower, sample)]))
    return any(abs(np.corrcoef(order, np.arange(len(order)))[0, 1]) > 0.95 for order in orders)


def convert(name: str, vectors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Return finite vectors in another float type, or raise if they do not fit in it."""
    converted = cast(vectors, dtype)
    if dtype.itemsize < vectors.dtype.itemsize and first_non_finite(converted) is not None:
        raise VectorFileError(f"{name} holds values too large for {dtype}. Pass a wider dtype.")
    return converted


def quantize(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return int8 rows, and the float32 scale of each."""
    codes, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for block in row_blocks(len(vectors), 8192):
        scales[block] = np.abs(vectors[block]).max(axis=1).astype(np.float64) / 127
        divisors = np.where(scales[block] > 0, scales[block], 1)[:, None]
        codes[block] = np.rint(vectors[block] / divisors).clip(-127, 127)
    return codes, scales


def _keep_words(table: TableArrays, kept: np.ndarray) -> TableArrays:
    """Put the kept rows first; a word that is no longer listed stays a piece."""
    if table.pieces is None:
        is_head = not len(kept) or kept[-1] == len(kept) - 1
        return table.with_rows(slice(len(kept)) if is_head else kept)
    rows = table.pieces.rows
    order = np.concatenate([kept, np.setdiff1d(rows[rows >= 0], kept)])
    position = np.full(len(table.vectors) + 1, -1, np.int32)
    position[order] = np.arange(len(order))
    return table.with_rows(order)._replace(pieces=table.pieces._replace(rows=position[rows]))


def select_rows(name: str, table: TableArrays, options: ReadOptions) -> TableArrays:
    """Apply the options to a finished table. Leading rows of the same type remain a view."""
    if options.selects_words:
        words = WordFilter(name, options)
        kept = admit_all(words, (table.buffer, table.offsets))
        if len(kept) < table.n_words or options.lowercase or options.prefix:
            # The tokenizer would not know the words without their prefix.
            table = _keep_words(table._replace(pieces=None) if options.prefix else table, kept)
            buffer, offsets, slots = words.finish(table.vectors)[:3]
            table = table._replace(buffer=buffer, offsets=offsets, slots=slots)
    if options.dtype is None or (dtype := options.dtype_or(None)) == table.vectors.dtype:
        return table
    ngrams = table.ngrams
    return table._replace(
        vectors=convert(name, table.take(slice(None)), dtype),
        ngrams=ngrams and ngrams._replace(table=convert(name, ngrams.table, dtype)),
        scales=None,
        digest=None,
    )


def admit_all(word_filter: WordFilter, words: Packed) -> np.ndarray:
    """Return the positions to keep of a whole vocabulary."""
    buffer, offsets = words
    kept = [np.empty(0, np.int64)]
    for block in row_blocks(len(offsets) - 1, 65_536):
        kept.append(
            block.start + word_filter.admit((buffer, offsets[block.start : block.stop + 1]))
        )
        if word_filter.is_full:
            break
    return np.concatenate(kept)
