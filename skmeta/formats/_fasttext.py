"""fastText's ``.bin`` models, in the current layout and in the one from before 2017."""

import struct

import numpy as np

from skmeta._utils import strings
from skmeta._utils.arrays import GrowingArray
from skmeta._utils.compiled import kernel
from skmeta._utils.threads import for_each_block
from skmeta.formats._errors import (
    MAX_WIDTH,
    MAX_WORD_BYTES,
    VectorFileError,
    check_shape,
    damaged,
    truncated,
)
from skmeta.formats._floats import cast
from skmeta.formats._native import check_finite, read_tensor
from skmeta.formats._ngrams import MAX_NGRAM_LENGTH, Hashing, Ngrams
from skmeta.formats._options import ReadOptions, TableArrays
from skmeta.formats._streams import CHUNK_BYTES, Stream
from skmeta.formats._words import Packed, WordFilter

_MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
_SUPERVISED = 3
# dim, (ws, epoch, minCount, neg, wordNgrams), loss, model, bucket, minn, maxn, (lrUpdateRate, t),
# and the dictionary's entries, words, labels and (tokens). Those in brackets are skipped.
_SETTINGS = struct.Struct("<i20x5i12x3i8x")
_ENTRY_TAIL = 10  # the zero that ends a word, its count and its type


def is_fasttext(head: bytes) -> bool:
    """Return whether a file has fastText's magic number, or the older layout's settings."""
    if head.startswith(_MAGIC):
        return True
    if len(head) < _SETTINGS.size:
        return False
    width, loss, model, *_, n_entries, n_words, n_labels = _SETTINGS.unpack_from(head)
    is_plausible = 1 <= width <= MAX_WIDTH and 1 <= loss <= 4 and 1 <= model <= 3
    return is_plausible and n_entries == n_words + n_labels


@kernel
def _find_entries(data: np.ndarray, max_entries: int) -> np.ndarray:
    """Return where each whole entry of the dictionary starts, and where the last ends."""
    bounds = np.zeros(min(max_entries, len(data) // _ENTRY_TAIL) + 1, np.int64)
    count = at = 0
    while count < max_entries:
        while at < len(data) and data[at] != 0:
            at += 1
        at += _ENTRY_TAIL
        if at > len(data):
            break
        count += 1
        bounds[count] = at
    return bounds[: count + 1]


def _read_dictionary(
    stream: Stream, n_entries: int, n_words: int, words: WordFilter
) -> tuple[np.ndarray, Packed]:
    """Return the rows to keep, and their words as spelled in training."""
    stream.require(n_entries * _ENTRY_TAIL, "its words")
    rows, lengths = GrowingArray((), np.int64), GrowingArray((), np.int64)
    buffer = GrowingArray((), np.uint8)
    lengths.append(np.zeros(1, np.int64))
    done = 0
    while done < n_entries:
        data = np.frombuffer(stream.peek(CHUNK_BYTES), np.uint8)
        bounds = _find_entries(data, n_entries - done)
        if len(bounds) == 1 and len(data) < MAX_WORD_BYTES + _ENTRY_TAIL:
            raise truncated(stream.name, "it ends within its words")
        if len(bounds) == 1 or np.diff(bounds).max() > MAX_WORD_BYTES + _ENTRY_TAIL:
            raise damaged(stream.name, f"a word is longer than {MAX_WORD_BYTES:,} bytes")
        stream.read(int(bounds[-1]))
        if done < n_words and not words.is_full:  # labels follow the words
            own = bounds[: n_words - done + 1]
            raw = strings.take_spans(data, own[:-1], own[1:] - _ENTRY_TAIL)
            decoded, escaped = words.decode(raw, words.options.codec)
            kept = words.admit(decoded, escaped)
            spelled, offsets = strings.take(*decoded, kept)
            rows.append(done + kept)
            buffer.append(spelled)
            lengths.append(np.diff(offsets))
        done += len(bounds) - 1
    return rows.finish(), (buffer.finish(), np.cumsum(lengths.finish()))


def _unpack(stream: Stream, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, stream.read_exactly(struct.calcsize(layout), "its settings"))


def _add_ngrams(table: TableArrays, ngrams: Ngrams, spelled: Packed, n_jobs: int | None) -> None:
    """Make each word's vector the mean of its own row and its n-grams' rows."""
    buffer, offsets = spelled

    def finish(block: slice) -> None:
        words = strings.unpack(buffer, offsets[block.start : block.stop + 1])
        sums, counts = ngrams.sum_vectors(words)
        sums += table.vectors[block]
        table.vectors[block] = cast(sums / (counts + 1), table.vectors.dtype)

    for_each_block(finish, len(table.vectors), max(2**19 // table.vectors.shape[1], 1), n_jobs)


def read_fasttext(stream: Stream, options: ReadOptions) -> TableArrays:
    """Read a model's word vectors and n-grams; its output layer is not needed."""
    name, head = stream.name, stream.peek(_SETTINGS.size)
    if not is_fasttext(head):
        raise VectorFileError(
            f"{name} is no fastText .bin model. Pass format='auto', also for fastText's .vec."
        )
    version = _unpack(stream, "<4xi")[0] if head.startswith(_MAGIC) else None
    if version is not None and version > _NEWEST_VERSION:
        raise VectorFileError(
            f"{name} is in version {version} of fastText's format, and skmeta reads up to version "
            f"{_NEWEST_VERSION}. Load the model's .vec file instead."
        )
    settings = _unpack(stream, _SETTINGS.format)
    width, _, model, n_buckets, min_n, max_n, n_entries, n_words, n_labels = settings
    check_shape(name, n_words, width)
    if min(settings[3:]) < 0 or n_entries != n_words + n_labels:
        raise damaged(name, "its settings contradict each other")
    if max(min_n, max_n) > MAX_NGRAM_LENGTH:
        raise damaged(name, f"its n-grams are longer than {MAX_NGRAM_LENGTH} characters")
    if version == 11 and model == _SUPERVISED:
        max_n = 0  # such models were trained without n-grams, whatever their settings say
    is_pruned = version is not None and _unpack(stream, "<q")[0] > 0

    words = WordFilter(name, options)
    kept, spelled = _read_dictionary(stream, n_entries, n_words, words)
    if is_pruned or (version is not None and _unpack(stream, "<B")[0]):
        raise VectorFileError(
            f"{name} is a quantised fastText model (.ftz), which skmeta does not read. "
            "Load the .bin or .vec file that it was made from."
        )
    if _unpack(stream, "<2q") != (n_words + n_buckets, width):
        raise damaged(name, "the size of its matrix contradicts its settings")
    stream.require(4 * (n_words + n_buckets) * width, "its vectors")
    dtype = options.dtype_or(np.float32)
    table = words.finish(read_tensor(stream, (n_words, width), "<f4", dtype, "its vectors", kept))
    if not n_buckets or max_n < max(min_n, 1):
        check_finite(name, table)
        return table
    buckets = read_tensor(stream, (n_buckets, width), "<f4", dtype, "its n-grams")
    ngrams = Ngrams(buckets, Hashing("fasttext", min_n, max_n))
    table = table._replace(ngrams=ngrams)
    check_finite(name, table)
    _add_ngrams(table, ngrams, spelled, options.n_jobs)
    return table
