"""Choose a format to write, and refuse what would not read back the same."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from skmeta._utils import strings
from skmeta._utils.files import PathLike, atomic_write, check_mapped_file, check_writable
from skmeta._utils.threads import imap_in_threads, row_blocks
from skmeta._utils.validation import check_option, warn
from skmeta.formats._binary import encode_binary_rows
from skmeta.formats._errors import MAX_WIDTH, MAX_WORD_BYTES, counted, quote
from skmeta.formats._floats import cast, first_non_finite
from skmeta.formats._native import write_native
from skmeta.formats._options import TableArrays
from skmeta.formats._words import Packed
from skmeta.formats.text import encode_text_rows

WRITE_FORMATS = ("native", "word2vec-text", "word2vec-binary")
_FORMAT_OF_SUFFIX = {
    ".safetensors": "native",
    ".vec": "word2vec-text",
    ".txt": "word2vec-text",
    ".bin": "word2vec-binary",
}
_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    # Without a name or a time in it, the same table always gives the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
_WHITESPACE = " \t\n\r"
_VALUES_PER_BLOCK = 2**17


def choose_format(path: PathLike, format: str | None) -> str:
    """Return the format that ``path`` is written in: the one given, or its suffix's."""
    check_option("format", format, (None, *WRITE_FORMATS))
    name = Path(Path(path).name.lower())
    is_compressed = name.suffix in _COMPRESSORS
    format = format or _FORMAT_OF_SUFFIX.get(
        Path(name.stem).suffix if is_compressed else name.suffix
    )
    if format is None:
        raise ValueError(
            f"Cannot tell which format to write from the name {path}. End it in .safetensors "
            "(native), .vec or .txt (word2vec text) or .bin (word2vec binary), or pass format=."
        )
    if format == "native" and is_compressed:
        raise ValueError(
            f"Cannot write {path}: the native format is opened by memory map, so it is not "
            f"written compressed. Leave {name.suffix} out."
        )
    return format


def _word_at(words: Packed, row: int) -> str:
    return quote(strings.unpack(words[0], words[1][row : row + 2])[0])


def _writable_words(path: PathLike, words: Packed, replacement: str | None) -> Packed:
    """Return the words as a word2vec format can hold them, or raise."""
    buffer, offsets = words
    low = np.flatnonzero(buffer <= ord(" "))
    found = low[np.isin(buffer[low], list(_WHITESPACE.encode()))]
    if len(found) and replacement is None:
        rows = np.unique(np.searchsorted(offsets, found, side="right") - 1)
        raise ValueError(
            f"Cannot write {path}: word2vec formats hold no space, tab or line break in a word, "
            f"and there is one in {counted(len(rows), 'word')}, such as "
            f"{_word_at(words, rows[0])}. Save as .safetensors, or pass replace_whitespace='_'."
        )
    if len(found):
        substitutes = str.maketrans(dict.fromkeys(_WHITESPACE, replacement))
        replaced = strings.pack(word.translate(substitutes) for word in strings.unpack(*words))
        first = strings.build_index(*replaced)[1]
        if len(clashes := np.flatnonzero(first != np.arange(len(first)))):
            row = clashes[0]
            raise ValueError(
                f"Cannot write {path}: {_word_at(words, first[row])} and {_word_at(words, row)} "
                f"would both become {_word_at(replaced, row)}. Choose another replace_whitespace, "
                "or save as .safetensors."
            )
        words = replaced
    if len(too_long := np.flatnonzero(np.diff(words[1]) > MAX_WORD_BYTES)):
        raise ValueError(
            f"Cannot write {path}: the word {_word_at(words, too_long[0])} is longer than "
            f"{MAX_WORD_BYTES:,} bytes. Save as .safetensors."
        )
    return words


def _prepare(
    path: PathLike, words: Packed, format: str | None, replacement: str | None
) -> tuple[str, Packed]:
    if replacement is not None and (
        not isinstance(replacement, str) or set(replacement) & set(_WHITESPACE)
    ):
        raise ValueError(
            f"replace_whitespace must be a string without whitespace, such as '_'; "
            f"got {replacement!r}."
        )
    check_writable(path)
    format = choose_format(path, format)
    return format, words if format == "native" else _writable_words(path, words, replacement)


def check_can_write(
    path: PathLike,
    words: Packed | None = None,
    format: str | None = None,
    *,
    replace_whitespace: str | None = None,
) -> str:
    """Raise now if the suffix, the folder or a word would stop a write; return the format."""
    return _prepare(path, words or strings.pack([]), format, replace_whitespace)[0]


def _checked_blocks(
    path: PathLike, table: TableArrays, blocks: Iterable[np.ndarray]
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield small, finite blocks of the table's type, each with the number of its first row."""
    n_words, width = len(table.offsets) - 1, table.vectors.shape[1]
    start = 0
    for block in blocks:
        if block.shape[1:] != (width,) or start + len(block) > n_words:
            raise ValueError(
                f"Cannot write {path}: a block of shape {block.shape} at row {start} does not fit "
                f"a table of shape {(n_words, width)}."
            )
        for rows in row_blocks(len(block), max(_VALUES_PER_BLOCK // width, 1)):
            # A copy, as the caller may reuse its block while threads still work on this one.
            part = np.array(cast(block[rows], table.vectors.dtype), order="C")
            check_mapped_file(block)
            if (row := first_non_finite(part)) is not None:
                word = _word_at((table.buffer, table.offsets), start + row)
                raise ValueError(f"Cannot write {path}: the vector of {word} is not finite.")
            yield start, part
            start += len(part)
    if start != n_words:
        raise ValueError(f"Cannot write {path}: got {start} vectors for {n_words} words.")


def write_table(
    path: PathLike,
    table: TableArrays,
    blocks: Iterable[np.ndarray],
    format: str | None = None,
    replace_whitespace: str | None = None,
    n_jobs: int | None = None,
) -> None:
    """Write atomically. The rows come in ``blocks``; ``table.vectors`` gives type and width."""
    check_mapped_file(table.vectors)
    format, words = _prepare(path, (table.buffer, table.offsets), format, replace_whitespace)
    buffer, offsets = map(strings.read_only, words)
    width = table.vectors.shape[1]
    if not 1 <= width <= MAX_WIDTH:
        raise ValueError(f"Cannot write {path}: files hold 1 to {MAX_WIDTH:,} dimensions.")
    parts = _checked_blocks(path, table, blocks)
    if format == "native":
        with atomic_write(path) as file:
            write_native(file, table, (part for _, part in parts))
        return
    if table.ngrams or table.pieces:
        lost = "n-grams" if table.ngrams else "pieces"
        warn(
            f"{path} will hold the listed words but not the {lost}, which give other words "
            "their vectors. Save as .safetensors to keep them."
        )
    encode_rows = encode_text_rows if format == "word2vec-text" else encode_binary_rows

    def encode(item: tuple[int, np.ndarray]) -> Any:
        start, part = item
        return encode_rows(buffer, offsets[start : start + len(part) + 1], part)

    compress = _COMPRESSORS.get(Path(path).suffix.lower(), nullcontext)
    with atomic_write(path) as file, compress(file) as output:
        output.write(f"{len(offsets) - 1} {width}\n".encode())
        for data in imap_in_threads(encode, parts, n_jobs):
            output.write(data)
