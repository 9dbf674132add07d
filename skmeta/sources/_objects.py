"""Word vectors from other libraries' objects. None of those libraries is imported."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from skmeta.embedding import Embedding, Subwords, wrap_table
from skmeta.sources._piece_tables import from_static_model
from skmeta.sources._spacy import from_spacy_vocab

_EXPECTED = (
    "a path, a name such as 'hf:ORG/MODEL', an Embedding, a gensim or spaCy model, a dict from "
    "words to vectors or a DataFrame"
)


def _from_keyed_vectors(keyed: Any, dtype: DTypeLike) -> Embedding:
    # gensim leaves None in the last rows, if they were allocated and never filled.
    words = list(takewhile(lambda key: key is not None, keyed.index_to_key))
    if not words:
        raise ValueError("The gensim model has no words. Train it, or load its vectors, first.")
    steps = np.diff(keyed.expandos.get("count", [])[: len(words)])
    is_ordered = bool((steps <= 0).all() and steps.any())
    table = Embedding(words, keyed.vectors[: len(words)], dtype=dtype)
    subwords = None
    if getattr(keyed, "bucket", 0) > 0 and keyed.max_n >= max(keyed.min_n, 1):
        subwords = Subwords(keyed.vectors_ngrams, min_n=keyed.min_n, max_n=keyed.max_n, dtype=dtype)
    return wrap_table(table.words, table.vectors, frequency_ordered=is_ordered, subwords=subwords)


def _is_vector(values: Any, width: int | None = None) -> bool:
    try:
        array = np.asarray(values)
    except ValueError:  # ragged
        return False
    return array.dtype.kind in "iuf" and array.ndim == 1 and width in (None, len(array))


def _stack(words: Any, vectors: Any, dtype: DTypeLike) -> Embedding:
    if not len(words):
        raise ValueError("The source is empty. Pass at least one word with its vector.")
    width = len(vectors[0]) if _is_vector(vectors[0]) else None
    for word, vector in zip(words, vectors, strict=True):
        if not _is_vector(vector, width):
            raise ValueError(
                f"Each word needs a flat vector of numbers, all of one width; {word!r} has "
                f"{vector!r:.60}. To combine several sources, pass them to MetaEmbedding."
            )
    return Embedding(words, list(vectors), dtype=dtype, frequency_ordered=False)


def _is_text(values: np.ndarray) -> bool:
    return values.dtype.kind in "OU" and any(isinstance(value, str) for value in values)


def _check_dimensions(columns: list[tuple[Any, np.ndarray]]) -> None:
    if not columns:
        raise ValueError("The DataFrame has words but no column of numbers.")
    for name, values in columns:
        if values.dtype.kind not in "iuf":
            raise ValueError(
                f"The DataFrame's column {name!r} is not all numbers. Mend or drop it."
            )
    integers = [name for name, values in columns if values.dtype.kind != "f"]
    if 0 < len(integers) < len(columns):
        raise ValueError(
            f"The DataFrame has whole numbers in the columns {integers[:5]} and fractions in "
            "others. Drop those if they are counts or a saved index, or else make them float."
        )


def _from_frame(frame: Any, dtype: DTypeLike) -> Embedding:
    is_pandas = hasattr(frame, "iloc")
    series = [column for _, column in frame.items()] if is_pandas else frame.get_columns()
    texts: list[tuple[Any, np.ndarray]] = []
    numbers: list[tuple[Any, np.ndarray]] = []
    if is_pandas and _is_text(index := frame.index.to_numpy()):
        texts.append(("its index", index))
    for column in series:
        values = column.to_numpy()
        (texts if _is_text(values) else numbers).append((column.name, values))
    if len(texts) != 1:
        raise ValueError(
            "A DataFrame needs its words in the index or in one column, and numbers in the other "
            f"columns; found text in {[name for name, _ in texts[:5]] or 'none'}."
        )
    words, columns = texts[0][1], [values for _, values in numbers]
    if len(columns) == 1 and np.ndim(columns[0][0]) == 1:
        return _stack(words, columns[0], dtype)
    _check_dimensions(numbers)
    return Embedding(words, np.column_stack(columns), dtype=dtype, frequency_ordered=False)


def from_object(source: Any, dtype: DTypeLike) -> Embedding:
    """Return a copy of the object's vectors, which later changes to the object do not reach."""
    if isinstance(source, Mapping) or (hasattr(source, "iloc") and source.ndim == 1):
        items = list(source.items())
        return _stack([word for word, _ in items], [vector for _, vector in items], dtype)
    if hasattr(source, "iloc") or hasattr(source, "get_columns"):
        return _from_frame(source, dtype)
    if (static := from_static_model(source, dtype)) is not None:
        return static
    keyed = getattr(source, "wv", source)
    if hasattr(keyed, "index_to_key"):
        return _from_keyed_vectors(keyed, dtype)
    vocab = getattr(source, "vocab", source)
    if hasattr(vocab, "strings") and hasattr(vocab, "vectors"):
        return from_spacy_vocab(vocab, dtype)
    if hasattr(source, "to_embedding"):
        mend = "Pass its .fit().to_embedding()."
    elif hasattr(source, "transform") or hasattr(type(source), "max_seq_length"):
        mend = "To run an encoder over a list of words, use skmeta.sources.embed_words."
    elif hasattr(source, "read"):
        mend = "Pass the file's path."
    else:
        mend = "For words and a matrix, pass Embedding(words, vectors)."
    raise TypeError(f"A source must be {_EXPECTED}; got {type(source).__name__}. {mend}")
