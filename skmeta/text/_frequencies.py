"""The probability of each word of a vocabulary, from counts, texts or its rank."""

import bz2
import codecs
import csv
import gzip
import lzma
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.cache import shared_cache
from skmeta._utils.strings import EMPTY
from skmeta.embedding._base import WordVectors
from skmeta.text._lexicon import Tokens, lexicon_of

_DECOMPRESSORS = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh9": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
}
_HOW_TO_WRITE = "Each line must hold a word and then its count, as in 'the 23135851162'."


class Frequencies(NamedTuple):
    """Word probabilities, by row of a vocabulary and for all the words that were counted."""

    by_row: np.ndarray
    counted: np.ndarray


def check_frequencies(word_frequencies: Any) -> None:
    """Raise unless the value is of a kind that ``estimate_frequencies`` takes."""
    if not (
        isinstance(word_frequencies, str | os.PathLike | None) or hasattr(word_frequencies, "items")
    ):
        raise TypeError(
            "word_frequencies must be None, 'rank', 'texts', a mapping from words to counts or the "
            f"path of a file of counts; got a {type(word_frequencies).__name__}."
        )


def estimate_frequencies(
    word_frequencies: Any, vectors: WordVectors, tokens: Tokens
) -> Frequencies:
    """Return word probabilities; a word has that of all its letter cases together."""
    lexicon = lexicon_of(vectors.words)
    if word_frequencies is None:
        word_frequencies = "rank" if vectors.frequency_ordered else "texts"
    name = word_frequencies if isinstance(word_frequencies, str) else None
    if name == "rank":
        if not vectors.frequency_ordered:
            raise ValueError(
                "word_frequencies='rank' needs an embedding that lists frequent words first, and "
                "this one does not. Pass 'texts', a mapping or a file of counts."
            )
        rows = np.arange(len(vectors))
        counts = 1 / (rows + 1.0)  # Zipf's law
    elif name == "texts":
        counts = np.bincount(tokens.rows[tokens.rows != EMPTY])
        rows = np.flatnonzero(counts)
        counts = counts[rows]
    else:
        words, counts = _counts_of(word_frequencies)
        rows = lexicon.find(words, "fallback")
        if (rows == EMPTY).all():
            raise ValueError(
                f"No word of word_frequencies, such as {words[:3]}, is in the embedding. Check "
                "the language, and that words come before their counts."
            )
    counted = counts / (counts.sum() or 1)
    is_listed = rows != EMPTY
    caseless = lexicon.lower_case_rows
    totals = np.bincount(caseless[rows[is_listed]], counted[is_listed], minlength=len(vectors))
    return Frequencies(totals[caseless], counted)


def _counts_of(source: Any) -> tuple[list[str], np.ndarray]:
    if hasattr(source, "items"):
        return _check_counts(source.items(), "word_frequencies")
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"word_frequencies is {str(source)!r}, which is neither 'rank', 'texts' nor a file."
        )
    status = path.stat()
    return shared_cache.get_or_compute(
        ("word counts", path.resolve(), status.st_size, status.st_mtime_ns),
        lambda: read_counts(path),
        lambda counts: 80 * len(counts[0]),
    )


def _check_counts(entries: Iterable[tuple[Any, Any]], origin: str) -> tuple[list[str], np.ndarray]:
    words, counts = [], []
    for word, count in entries:
        if not isinstance(word, str) or isinstance(count, str) or not _is_count(count):
            raise ValueError(
                f"{origin} must give each word a finite count, 0 or more; got {word!r}: {count!r}."
            )
        words.append(word)
        counts.append(count)
    if not any(counts):
        raise ValueError(f"{origin} holds no counts above 0.")
    return words, np.array(counts, np.float64)


def _is_count(value: Any) -> bool:
    try:
        return 0 <= float(value) < math.inf
    except (TypeError, ValueError):
        return False


def read_counts(path: Path) -> tuple[list[str], np.ndarray]:
    """Read lines of a word and its count, separated by spaces, a tab, a comma or a semicolon."""
    return _check_counts(_parse_counts(_read_text(path), path), str(path))


def _read_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        for magic, decompress in _DECOMPRESSORS.items():
            if content.startswith(magic):
                content = decompress(content)
                break
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(
            f"Cannot read the counts in {path}: {error}. Save it as UTF-8, plain or compressed."
        ) from None


def _parse_counts(text: str, path: Path) -> Iterator[tuple[str, float]]:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    numbered = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    separator = _separator_of([line for _, line in numbered[:100]])
    for number, line in numbered:
        if separator is None:
            fields = line.rsplit(None, 1)
        elif separator == "\t":
            fields = line.split("\t")
        else:
            fields = next(csv.reader([line], delimiter=separator))
        if len(fields) == 2 and _is_count(fields[1]):
            yield fields[0].strip(), float(fields[1])
        elif number != numbered[0][0] or not _is_header(fields):
            raise ValueError(f"Line {number} of {path} is {line[:60]!r}. {_HOW_TO_WRITE}")


def _separator_of(lines: list[str]) -> str | None:
    for separator in "\t;,":
        if sum(separator in line for line in lines) > 0.9 * len(lines):
            return separator
    return None


def _is_header(fields: list[str]) -> bool:
    return len(fields) == 2 and not any(map(str.isdigit, fields[1]))
