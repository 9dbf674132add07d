"""Whatever is done to a file, it is read soundly or refused with our own error."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from skmeta import Embedding
from skmeta.formats import VectorFileError

WORDS = ["the", "päivä", "1999", '"']
TOKENS = [
    b" ",
    b"\n",
    b"\r",
    b"\t",
    b",",
    b";",
    b'"',
    b"e99",
    b"9",
    b"\0",
    b"\xff\xff\xff\x7f",
    b"",
]


@pytest.fixture
def samples(tmp_path, fasttext_bytes):
    embedding = Embedding(WORDS, np.random.default_rng(0).normal(size=(4, 3)))
    samples = {
        "csv": b'word,0,1\r\n"a,""b\nc",1.5,2\r\nd,"3",4,,\n',
        "fasttext": fasttext_bytes(WORDS, np.ones((6, 2))),
    }
    for format in ("word2vec-text", "word2vec-binary", "native"):
        embedding.save(tmp_path / format, format)
        samples[format] = (tmp_path / format).read_bytes()
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("v"), samples["csv"])
    return {**samples, "zip": zipped.getvalue(), "gzip": gzip.compress(samples["csv"], mtime=0)}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "kind", ["word2vec-text", "word2vec-binary", "csv", "fasttext", "native", "zip", "gzip"]
)
def test_mutated_files(read, samples, kind):
    rng = np.random.default_rng(0)
    n_refused = 0
    for _ in range(300):
        content = bytearray(samples[kind])
        for at in rng.integers(len(content), size=rng.integers(1, 3)):
            token = TOKENS[rng.integers(len(TOKENS))]
            content[at : at + rng.choice([0, 1, len(token)])] = token
        try:
            embedding = read(content)
        except VectorFileError:
            n_refused += 1
        else:
            assert np.isfinite(embedding.vectors).all()
            np.testing.assert_array_equal(embedding.lookup(embedding.words), embedding.vectors)
    assert 0 < n_refused < 300
