"""Between files and tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from skmeta._utils.files import PathLike, expand_home
from skmeta._utils.validation import check_option
from skmeta.embedding._table import Embedding
from skmeta.embedding._vocabulary import Vocabulary
from skmeta.formats._collect import select_rows
from skmeta.formats._errors import VectorFileError
from skmeta.formats._options import ReadOptions, Table, check_dtype
from skmeta.formats._read import read_table
from skmeta.formats._write import write_table


def read_embedding(
    path: PathLike,
    *,
    max_words: int | None = None,
    lowercase: bool = False,
    format: str = "auto",
    mmap: bool = False,
    dtype: DTypeLike | None = None,
    member: str | None = None,
    encoding: str | None = None,
    prefix: str | None = None,
    frequency_ordered: bool | None = None,
    header: bool | None = None,
    on_bad_rows: str = "error",
    on_long_rows: str = "error",
    n_jobs: int | None = None,
) -> Embedding:
    """Read a file of word vectors, with the options that ``load_embedding`` documents."""
    check_option("frequency_ordered", frequency_ordered, (None, True, False))
    selection: dict[str, Any] = {
        "max_words": max_words,
        "lowercase": lowercase,
        "prefix": prefix,
        "dtype": None if dtype is None else check_dtype(dtype).name,
    }
    options = ReadOptions(
        **selection,
        format=format,
        mmap=mmap,
        member=member,
        encoding=encoding,
        header=header,
        on_bad_rows=on_bad_rows,
        on_long_rows=on_long_rows,
        n_jobs=n_jobs,
    )
    table = read_table(path, options)
    if frequency_ordered not in (None, table.frequency_ordered):
        table = table._replace(frequency_ordered=bool(frequency_ordered), digest=None)
    embedding = Embedding._from_table(table)
    if mmap:
        selection["frequency_ordered"] = frequency_ordered
        embedding._origin = (str(expand_home(path).absolute()), selection)
    return embedding


def reopen(path: str, options: dict[str, Any], digest: str) -> Embedding:
    """Map the file of a pickled table again, and check that it still holds the same."""
    advice = (
        "This model was saved with mmap=True, so it holds the path of its vectors but not the "
        "vectors. Put the original file back, or fit the model again with mmap=False."
    )
    try:
        embedding = read_embedding(path, mmap=True, **options)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path} is gone. {advice}") from None
    except VectorFileError as error:
        raise VectorFileError(f"{path} has changed. {advice}") from error
    if embedding._digest != digest:
        raise VectorFileError(f"{path} has changed. {advice}")
    return embedding


def select_words(
    embedding: Embedding,
    *,
    max_words: int | None = None,
    lowercase: bool = False,
    prefix: str | None = None,
    dtype: DTypeLike | None = None,
) -> Embedding:
    """Apply options of ``read_embedding`` to a table; return it as it is if they change nothing."""
    table = embedding._as_table()
    options = ReadOptions(max_words=max_words, lowercase=lowercase, prefix=prefix, dtype=dtype)
    selected = select_rows("the embedding", table, options)
    if selected is table:
        return embedding
    if len(selected.vectors) < len(table.vectors) and selected.vectors.base is not None:
        # A view would keep all the other rows alive.
        selected = selected._replace(vectors=selected.vectors.copy())
    return Embedding._from_table(selected)


def write_blocks(
    path: PathLike,
    vocabulary: Vocabulary,
    width: int,
    blocks: Iterable[np.ndarray],
    *,
    format: str | None = None,
    frequency_ordered: bool = True,
    replace_whitespace: str | None = None,
    dtype: DTypeLike = np.float32,
    n_jobs: int | None = None,
) -> None:
    """Write vectors that come in consecutive blocks of rows, as ``Embedding.save`` would.

    The path and the words are checked before the first block is asked for. The bytes written
    depend neither on the sizes of the blocks nor on the number of threads.
    """
    words = vocabulary.buffer, vocabulary.offsets, vocabulary.index_slots
    table = Table(*words, np.empty((0, width), check_dtype(dtype)), None, frequency_ordered)
    write_table(path, table, blocks, format, replace_whitespace, n_jobs)
