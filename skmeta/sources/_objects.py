"""Word vectors from other libraries' objects. None of those libraries is imported."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from skmeta.embedding import Embedding
from skmeta.embedding._subwords import Subwords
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
    counts = getattr(keyed, "expandos", {}).get("count")
    is_ordered = counts is not None and bool((np.diff(counts[: len(words)]) <= 0).all())
    table = Embedding(words, keyed.vectors[: len(words)], dtype=dtype)
    subwords = None
    if getattr(keyed, "bucket", 0) > 0 and keyed.max_n >= max(keyed.min_n, 1):
        if not getattr(keyed, "compatible_hash", True):
            raise ValueError(
                "This FastText model hashes n-grams as gensim did before 3.7. Train it again, or "
                "pass its vectors without n-grams: Embedding(wv.index_to_key, wv.vectors)."
            )
        subwords = Subwords(keyed.vectors_ngrams, min_n=keyed.min_n, max_n=keyed.max_n, dtype=dtype)
    return Embedding._wrap(
        table.words, table.vectors, frequency_ordered=is_ordered, subwords=subwords
    )


def _stack(words: list[Any], vectors: list[Any], dtype: DTypeLike) -> Embedding:
    if not words:
        raise ValueError("The source is empty. Pass at least one word with its vector.")
    table = np.empty((len(words), np.size(vectors[0])), dtype)
    for row, (word, vector) in enumerate(zip(words, vectors, strict=True)):
        values = np.asarray(vector)
        if values.dtype.kind not in "iuf" or values.shape != table.shape[1:]:
            raise ValueError(
                f"Each word needs a flat vector of numbers, all of one width; {word!r} has "
                f"{vector!r:.60}. To combine several sources, pass them to MetaEmbedding."
            )
        with np.errstate(over="ignore"):  # Embedding names the word whose value is too large
            table[row] = values
    return Embedding(words, table, dtype=dtype, frequency_ordered=False)


def _is_text(values: Any) -> bool:
    return len(values) > 0 and isinstance(values[0], str)


def _from_frame(frame: Any, dtype: DTypeLike) -> Embedding:
    is_pandas = hasattr(frame, "iloc")
    series = [column for _, column in frame.items()] if is_pandas else frame.get_columns()
    columns = [column.to_numpy() for column in series]
    names = [str(column.name) for column in series]
    labels = [frame.index.to_numpy()] if is_pandas and _is_text(frame.index) else []
    labels += [column for column in columns if _is_text(column)]
    if len(labels) != 1:
        raise ValueError(
            "A DataFrame needs its words in the index or in one column, and numbers in the other "
            f"columns; found text in {len(labels)} places. If pandas read it, pass "
            "index_col=0 and keep_default_na=False."
        )
    if "Unnamed: 0" in names and not _is_text(columns[names.index("Unnamed: 0")]):
        raise ValueError(
            "The DataFrame's column 'Unnamed: 0' is a saved index, not a dimension. Drop it."
        )
    numbers = [column for column in columns if not _is_text(column)]
    if len(numbers) == 1 and np.ndim(numbers[0][0]) == 1:
        return _stack(list(labels[0]), list(numbers[0]), dtype)
    for name, column in zip(names, columns, strict=True):
        if not _is_text(column) and column.dtype.kind not in "iuf":
            raise ValueError(
                f"The DataFrame's column {name!r} is not all numbers. Drop or mend it."
            )
    if not numbers:
        raise ValueError("The DataFrame has words but no column of numbers.")
    return Embedding(labels[0], np.column_stack(numbers), dtype=dtype, frequency_ordered=False)


def from_object(source: Any, dtype: DTypeLike) -> Embedding:
    """Return a copy of the object's vectors, which later changes to the object do not reach."""
    if isinstance(source, Mapping) or (hasattr(source, "iloc") and source.ndim == 1):
        items = list(source.items())
        return _stack([word for word, _ in items], [vector for _, vector in items], dtype)
    if hasattr(source, "iloc") or hasattr(source, "get_columns"):
        return _from_frame(source, dtype)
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
