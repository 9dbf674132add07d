"""Tell a file's format from its first bytes, or say what else it is."""

import re

from skmeta._utils.decoding import describe_other_file, marked_codec
from skmeta.formats._binary import HEADER
from skmeta.formats._errors import MAX_WIDTH, VectorFileError
from skmeta.formats._fasttext import is_fasttext
from skmeta.formats._native import is_safetensors
from skmeta.formats._streams import Stream
from skmeta.sheets import is_json

_HEAD_BYTES = 2**17  # more than the longest word
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
# The end of a row of text: a separator, a number, and perhaps padding.
_LAST_VALUE = re.compile(
    rb'[ \t,;]"?[+-]?([0-9]+\.?[0-9]*|\.[0-9]+|nan|inf)(e[+-]?[0-9]+)?"?[ \t\r,;]*$', re.IGNORECASE
)
_MENDS = {
    "a Python pickle": (
        "skmeta never opens one, because that can run any code. If you trust it, load it yourself "
        "and pass the object to load_embedding."
    ),
    "a NumPy array": "It has no words, so use Embedding(words, numpy.load(path)).",
    "an HDF5 file": (
        "Pass pandas.read_hdf(path) or, with h5py's datasets, Embedding(words.asstr(), vectors)."
    ),
    "a Parquet file": "Pass pandas.read_parquet(path).",
}


def _refuse_other_files(name: str, head: bytes) -> None:
    if other := describe_other_file(head, _MENDS):
        if found := re.search(rb"gensim\.models\.(\w+)", head[:200]):
            kind = {b"word2vec": "Word2Vec", b"doc2vec": "Doc2Vec"}.get(found[1], "KeyedVectors")
            if re.search(rb"FastText(?!Keyed)", head[:200]):
                kind = "FastText"
            other += f" This one is gensim's: load_embedding(gensim.models.{kind}.load({name!r}))"
        raise VectorFileError(f"{name} is {other}")
    if re.match(rb"(?i)\s*<\?xml\s+version", head):
        raise VectorFileError(f"{name} is XML, as a server's error page may be. Get it again.")
    if is_json(head[:1000].decode("utf-8", "replace")):
        raise VectorFileError(
            f"{name} is JSON. Pass the dict that json.load gives or, if each row is an object, "
            "pandas.read_json(path, dtype=False), with lines=True for JSON Lines."
        )


def _share_of_rows(text: bytes, row_end: re.Pattern[bytes] = _LAST_VALUE) -> float:
    """Return the share of the first lines that end in a number."""
    lines = [line for line in text.split(b"\n", 50)[:50] if line.strip()]
    if len(lines) > 1 and not text.endswith(b"\n"):
        lines.pop()
    ends = [line.rstrip()[-400:] for line in lines]
    n_rows = sum(bool(row_end.search(end)) and not _CONTROL.search(end[-8:]) for end in ends)
    return n_rows / max(len(lines), 1)


def _is_binary(name: str, body: bytes, count: int, width: int) -> bool:
    """Return whether what follows a word2vec header has floats as bytes."""
    first_row = re.match(rb"[^ \n]*( [-+.e0-9]+){%d}\r?\n" % min(width, MAX_WIDTH), body)
    row_end = re.compile(rb"(?i)([ \t]+([-+.,e0-9]+|nan|-?inf)){%d}$" % min(width, 2))
    if first_row or _share_of_rows(body, row_end) > 0.5:
        return False
    # A line may be longer than the sample, so judge by the bytes where the first vector is.
    vector = body.partition(b" ")[2][: 4 * width]
    if len(vector) > 64 and not re.search(rb"[^ -~\t\r\n]", vector[:64]):
        return False
    text = body.decode("utf-8", "replace")
    if _CONTROL.search(body) or "\ufffd" in text[: None if len(body) < _HEAD_BYTES // 2 else -1]:
        return True
    # The few floats of a tiny table can all be printable. Only then does the suffix count.
    if not 0 < count * width <= 16 or not re.search(r"(?i)\.bin\b[^/\\]*$", name):
        return False
    return bool(re.fullmatch(rb"(?s)(?:[^ ]* .{%d}\n?){%d}" % (4 * width, count), body))


def sniff_format(stream: Stream, encoding: str | None = None) -> str:
    """Return ``"native"``, ``"fasttext"``, ``"word2vec-binary"`` or ``"text"``."""
    name, head = stream.name, stream.peek(_HEAD_BYTES)
    if not head:
        raise VectorFileError(f"{name} is empty. Download or write it again.")
    if is_safetensors(head):
        return "native"
    if is_fasttext(head):
        return "fasttext"
    mark, codec = marked_codec(head)
    _refuse_other_files(name, head[len(mark) :])
    if header := HEADER.match(head):
        is_binary = _is_binary(name, head[header.end() :], *map(int, header.groups()))
        return "word2vec-binary" if is_binary else "text"
    n_zeros = 0 if codec or encoding else head[:1024].count(0)
    if n_zeros > 3 or (n_zeros and _share_of_rows(head) <= 0.5):  # a word may hold a stray one
        raise VectorFileError(
            f"{name} is a binary file in no format that skmeta knows. If it is UTF-16 text "
            "without a byte order mark, pass encoding='utf-16-le' or 'utf-16-be'."
        )
    return "text"


def may_hold_vectors(stream: Stream) -> bool:
    """Return whether a member of an archive looks like vectors, rather than like its README."""
    try:
        if sniff_format(stream) != "text":
            return True
    except VectorFileError:
        return False
    head = stream.peek(_HEAD_BYTES)
    mark, codec = marked_codec(head)
    head = head[len(mark) :].decode(codec or "utf-8", "replace").encode()
    return bool(HEADER.match(head)) or _share_of_rows(head) >= 0.5
