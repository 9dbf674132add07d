import json
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skmeta import VectorFileError, load_embedding

# The keys and the floret vectors are those that spaCy 3.8 gives.
KEY_OF = {
    "The": 5059648917813135842,
    "number": 432,
    "cat": 5439657043933447811,
    "a": 11901859001352538922,
    "eightchr": 16614730885346826757,
    "X": 101,
    "äänestäjäkunta": 16383157012639184379,
    "sixteencharacter": 11309450632012851895,
}
FLORET_VECTORS = {"kissa": [104, 121.3333], "yö": [117.66668, 138.33334], "talossa": [94.75, 111.5]}
FLORET = {"mode": "floret", "minn": 2, "maxn": 3, "hash_count": 2, "hash_seed": 2166136261}
FLORET |= {"bow": "<", "eow": ">"}
TABLE = np.arange(22, dtype=np.float32).reshape(11, 2) ** 2
ROWS = [9, 3, 0, 9, 1, 2, 5, 4]
KEY2ROW = dict(zip(KEY_OF.values(), ROWS, strict=True))
STRINGS = sorted({*KEY_OF, "without a vector"} - {"number", "X"})


def write_pipeline(folder, key2row=KEY2ROW, strings=STRINGS, settings=None):
    vocab = folder / "vocab"
    vocab.mkdir(parents=True)
    with (vocab / "vectors").open("wb") as file:
        np.save(file, TABLE)
    (vocab / "key2row").write_bytes(msgpack.packb(key2row))
    (vocab / "strings.json").write_text(json.dumps(strings))
    if settings:
        (vocab / "vectors.cfg").write_text(json.dumps(settings))
    return folder


def assert_is_the_table(table):
    assert table.words == list(KEY_OF)
    assert_array_equal(table.vectors, TABLE[ROWS])


def test_shared_rows_and_reserved_names(tmp_path):
    write_pipeline(tmp_path)
    for source in (tmp_path, f"spacy:{tmp_path}", tmp_path / "vocab"):
        assert_is_the_table(load_embedding(source))


def test_an_installed_pipeline_is_not_imported(tmp_path, monkeypatch):
    write_pipeline(tmp_path / "xx_tiny_md" / "xx_tiny_md-3.8.0")
    (tmp_path / "xx_tiny_md" / "__init__.py").write_text("import spacy_is_absent")
    monkeypatch.syspath_prepend(tmp_path)
    assert_is_the_table(load_embedding("spacy:xx_tiny_md"))


def test_floret(tmp_path):
    strings = ["\n", "Case=Gen|Number=Sing", "kissa", "yö"]
    table = load_embedding(write_pipeline(tmp_path, {}, strings, FLORET))
    assert table.words == ["kissa", "yö"]
    assert not table.frequency_ordered
    assert_allclose(table.lookup(FLORET_VECTORS), list(FLORET_VECTORS.values()), rtol=1e-6)


def test_a_loaded_pipeline():
    vectors = SimpleNamespace(mode="default", data=TABLE, key2row=KEY2ROW)
    vocab = SimpleNamespace(vectors=vectors, strings={key: word for word, key in KEY_OF.items()})
    assert_is_the_table(load_embedding(SimpleNamespace(vocab=vocab)))
    vocab = SimpleNamespace(vectors=SimpleNamespace(data=TABLE, **FLORET), strings=["yö"])
    assert_allclose(load_embedding(vocab)["kissa"], FLORET_VECTORS["kissa"], rtol=1e-6)


@pytest.mark.parametrize(
    ("key2row", "message"),
    [
        ({}, "no word vectors"),
        ({123456789: 0}, "do not belong together"),
        ({432: 11}, "do not belong together"),
        ({432: -1}, "do not belong together"),
    ],
)
def test_unusable_keys(tmp_path, key2row, message):
    with pytest.raises(VectorFileError, match=message):
        load_embedding(write_pipeline(tmp_path, key2row))


@pytest.mark.parametrize("name", ["vectors", "key2row", "strings.json"])
def test_truncated_files(tmp_path, name):
    file = write_pipeline(tmp_path) / "vocab" / name
    file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(VectorFileError, match="again"):
        load_embedding(tmp_path)
