import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from skmeta import Embedding
from skmeta.embedding import wrap_table
from skmeta.embedding._io import read_embedding
from skmeta.embedding._subwords import Subwords
from skmeta.formats import VectorFileError

# Written by the first release. Never write it again: every later version must open it.
VERSION_1 = Path(__file__).parent / "data" / "version-1.safetensors"
WORDS = ["the", "päivä", "two words", ""]


@pytest.fixture(params=[False, True], ids=["read", "mapped"])
def mmap(request):
    return request.param


def edited(edit_header=None, **tensors):
    """Return the bytes of the version 1 file, with its header or some tensors' start changed."""
    content = VERSION_1.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header, data = json.loads(content[8:end]), bytearray(content[end:])
    for name, array in tensors.items():
        start = header[name]["data_offsets"][0]
        data[start : start + array.nbytes] = array.tobytes()
    for key, changes in (edit_header or {}).items():
        header[key].update(changes)
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def test_version_1_opens(mmap):
    embedding = read_embedding(VERSION_1, mmap=mmap)
    assert embedding.words == WORDS
    np.testing.assert_array_equal(embedding.lookup(WORDS), np.arange(12).reshape(4, 3) / 4)
    np.testing.assert_array_equal(embedding["yö"], [6.5, 7.5, 8.5])
    assert not embedding.frequency_ordered


def test_version_1_is_still_what_is_written(tmp_path):
    read_embedding(VERSION_1).save(tmp_path / "again.safetensors")
    assert (tmp_path / "again.safetensors").read_bytes() == VERSION_1.read_bytes()


def test_the_safetensors_library_reads_it():
    tensors = safetensors.numpy.load_file(VERSION_1)
    data, offsets = tensors["word_bytes"].tobytes(), tensors["word_offsets"]
    assert [data[offsets[row] : offsets[row + 1]].decode() for row in range(4)] == WORDS
    np.testing.assert_array_equal(tensors["vectors"], np.arange(12).reshape(4, 3) / 4)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_type_ngrams_and_digest_survive(tmp_path, monkeypatch, mmap, dtype):
    rng = np.random.default_rng(0)
    plain = Embedding(WORDS, rng.normal(size=(4, 3)), dtype=dtype)
    subwords = Subwords(rng.normal(size=(7, 3)), min_n=1, max_n=4)
    saved = wrap_table(plain.words, plain.vectors, subwords=subwords)
    saved.save(tmp_path / "a.safetensors")
    assert saved._digest != plain._digest
    monkeypatch.delattr("skmeta.embedding._table.compute_digest")
    loaded = read_embedding(tmp_path / "a.safetensors", mmap=mmap)
    assert loaded._digest == saved._digest
    assert loaded.vectors.dtype == dtype
    np.testing.assert_array_equal(loaded.lookup([*WORDS, "new"]), saved.lookup([*WORDS, "new"]))


@pytest.mark.parametrize(
    ("options", "words", "rows"),
    [
        ({"max_words": 2}, WORDS[:2], [0, 1]),
        ({"prefix": "t"}, ["he", "wo words"], [0, 2]),
        ({"dtype": "float64"}, WORDS, [0, 1, 2, 3]),
        ({"frequency_ordered": True}, WORDS, [0, 1, 2, 3]),
    ],
)
def test_options_give_another_digest(mmap, options, words, rows):
    whole, part = read_embedding(VERSION_1), read_embedding(VERSION_1, mmap=mmap, **options)
    assert part.words == words
    np.testing.assert_array_equal(part.vectors, whole.vectors[rows])
    np.testing.assert_array_equal(part["yö"], whole["yö"])
    assert part.frequency_ordered == options.get("frequency_ordered", False)
    assert part._digest != whole._digest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (edited({"__metadata__": {"version": "3"}}), "version 3 .*Upgrade"),
        (edited({"__metadata__": {"format": "pt"}}), "model's folder"),
        (edited({"__metadata__": {"digest": 1}}), "metadata"),
        (edited({"__metadata__": {"ngrams": '{"scheme": "x"}'}}), "n-gram settings"),
        (edited({"vectors": {"shape": [10**12, 3]}}), "damaged"),
        (edited({"vectors": {"shape": [3, 4]}}), "differ in number"),
        (edited({"vectors": {"dtype": "I32"}}), "wrong type"),
        (edited({"word_index": {"data_offsets": [0, 64]}}), "not where it belongs"),
        (edited(word_offsets=np.array([1], "<i8")), "offsets"),
        (edited(word_offsets=np.array([0, -5], "<i8")), "offsets"),
        (edited(word_offsets=np.array([0, 3, 10, 19, 9999], "<i8")), "offsets"),
        (edited(word_offsets=np.array([0, 5], "<i8")), "UTF-8"),
        (edited(word_bytes=np.array([255], "u1")), "UTF-8"),
        (edited(word_index=np.full(16, 3, "<i4")), "index"),
        (edited(word_index=np.array([4], "<i4")), "index"),
        (edited(word_index=np.array([-2], "<i4")), "index"),
        (edited()[:-1], "truncated"),
        (edited()[:100], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_refused(read, mmap, content, message):
    with pytest.raises(VectorFileError, match=message):
        read(content, mmap=mmap)


def test_reading_checks_what_mapping_has_no_time_for(read):
    with pytest.raises(VectorFileError, match="'the' holds NaN"):
        read(edited(vectors=np.array([np.nan], "<f4")))
    with pytest.raises(VectorFileError, match="index"):
        read(edited(word_index=np.array([0, 1, 2, 3] + [-1] * 12, "<i4")))


def test_values_too_large_for_the_type_asked(read, mmap):
    with pytest.raises(VectorFileError, match="too large for float16"):
        read(edited(vectors=np.array([1e6], "<f4")), dtype="float16", mmap=mmap)


@pytest.mark.parametrize("content", [b"cat 1 2\n", gzip.compress(edited())], ids=["text", "gzip"])
def test_only_a_plain_native_file_is_mapped(read, content):
    with pytest.raises(VectorFileError, match="mmap=True needs"):
        read(content, mmap=True)
