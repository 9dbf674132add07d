"""How a bad file is reported, and the limits past which one is refused."""

MAX_WIDTH = 100_000
MAX_WORDS = 500_000_000
MAX_WORD_BYTES = 65_536
MAX_LINE_BYTES = 8 * 2**20

# A file cut by `head` keeps its header, so a count that a real table could have is only doubted.
_MAX_DOUBTED_COUNT = 99_999_999


class VectorFileError(ValueError):
    """A file does not hold word vectors, or holds them in a way that could be misread.

    The message names the file, the place in it where there is one, and what to do.

    Read more in :doc:`/formats`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from skmeta import VectorFileError, load_embedding
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "short.vec")
    ...     _ = path.write_text("2 2\\ncat 1 2\\ndog 3\\n")
    ...     try:
    ...         load_embedding(path)
    ...     except VectorFileError as error:
    ...         print(str(error).removeprefix(folder)[1:])
    short.vec, line 3: the row of 'dog' has 1 value, not 2. ...
    """


def truncated(name: str, detail: str) -> VectorFileError:
    """Return the error for a file that ends too soon."""
    return VectorFileError(
        f"{name} is truncated: {detail}. Its download or copy probably stopped early; get it again."
    )


def unfinished(name: str, data: bytes) -> VectorFileError | None:
    """Return the error for a file that was given its full size first, if ``data`` shows one."""
    return truncated(name, "it goes on with zero bytes") if bytes(MAX_WORD_BYTES) in data else None


def damaged(name: str, detail: str) -> VectorFileError:
    """Return the error for a file that contradicts itself."""
    return VectorFileError(f"{name} is damaged: {detail}. Download or write it again.")


def check_shape(name: str, n_words: int, width: int, file_size: int | None = None) -> None:
    """Refuse a header that is past the limits, or is absurd for a file of this size."""
    if not 1 <= width <= MAX_WIDTH:
        raise VectorFileError(
            f"{name} has vectors of {width:,} dimensions; skmeta reads from 1 to {MAX_WIDTH:,}. "
            "Check that it is a file of word vectors."
        )
    if not 0 <= n_words <= MAX_WORDS:
        raise damaged(name, f"its header promises {n_words:,} words; the limit is {MAX_WORDS:,}")
    if file_size is not None and n_words > _MAX_DOUBTED_COUNT and 2 * n_words * width > file_size:
        raise damaged(
            name, f"its header promises {n_words:,} words, more than {file_size:,} bytes can hold"
        )


def quote(text: bytes | str) -> str:
    """Return a short, printable form of a word or field."""
    if isinstance(text, bytes):
        text = text[:200].decode("utf-8", "replace")
    return repr(text) if len(text) <= 40 else f"{text[:40]!r}..."


def counted(count: int, noun: str) -> str:
    """Return a phrase such as "1 row" or "2 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
