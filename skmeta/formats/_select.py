"""Apply the options of reading to a table that is whole already."""

import numpy as np

from skmeta.formats._floats import convert
from skmeta.formats._options import ReadOptions, TableArrays
from skmeta.formats._words import WordFilter, admit_all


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
