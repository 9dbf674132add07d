import struct

import pytest

from skmeta.embedding._io import read_embedding
from skmeta.formats._streams import Stream


def _fasttext_bytes(words, matrix, *, version=12, labels=(), min_n=2, max_n=3, quantised=False):
    n_rows, width = matrix.shape
    model = 3 if labels else 2
    data = b"" if version is None else struct.pack("<2i", 793712314, version)
    settings = width, 5, 5, 1, 5, 1, 2, model, n_rows - len(words), min_n, max_n, 100, 1e-4
    data += struct.pack("<12id", *settings)
    data += struct.pack("<3iq", len(words) + len(labels), len(words), len(labels), 1000)
    data += b"" if version is None else struct.pack("<q", -1)
    for entry in [*words, *labels]:
        data += entry.encode() + struct.pack("<xqb", 7, entry in labels)
    data += b"" if version is None else bytes([quantised])
    return data + struct.pack("<2q", n_rows, width) + matrix.astype("<f4").tobytes()


@pytest.fixture
def fasttext_bytes():
    """Return a function that lays out a fastText model, up to the end of its input matrix."""
    return _fasttext_bytes


@pytest.fixture
def read(tmp_path):
    """Return a function that reads the given bytes or text from a file with no telling suffix."""

    def read(content, **options):
        path = tmp_path / "vectors.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_embedding(path, **options)

    return read


@pytest.fixture
def rows(read):
    """Like ``read``, but the function returns a dict of lists."""

    def rows(content, **options):
        embedding = read(content, **options)
        return dict(zip(embedding.words, embedding.vectors.tolist(), strict=True))

    return rows


@pytest.fixture
def small_chunks(monkeypatch):
    """Make the readers take a few bytes at a time, so that rows straddle their chunks."""
    monkeypatch.setattr(Stream.read, "__defaults__", (37,))
