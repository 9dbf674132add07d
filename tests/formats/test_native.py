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
from skmeta.formats import ReadOptions, VectorFileError, read_table, write_table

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
        (edited({"__metadata__": {"version": "4"}}), "version 4 .*Upgrade"),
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


def int8_file(path, codes):
    words = [f"w{row}" for row in range(len(codes))]
    floats = path.with_name("floats.safetensors")
    Embedding(words, codes).save(floats)
    scales = np.linspace(1, 2, len(codes), dtype=np.float32)
    table = read_table(floats, ReadOptions())._replace(vectors=codes, scales=scales)
    write_table(path, table, [codes])
    return codes * scales[:, None]


@pytest.mark.parametrize("levels", [[-127, 0, 127], range(-120, 127, 16), range(17)])
def test_rows_of_few_values_take_half_the_room(tmp_path, mmap, levels):
    path = tmp_path / "a.safetensors"
    codes = np.random.default_rng(0).choice(np.int8(levels), (1024, 1024))
    vectors = int8_file(path, codes)
    assert (path.stat().st_size < 0.6 * codes.size) == (len(levels) <= 16)
    loaded = read_embedding(path, mmap=mmap)
    assert loaded.dtype == np.int8
    np.testing.assert_array_equal(loaded.vectors, vectors)
    loaded.save(tmp_path / "again.safetensors")
    assert (tmp_path / "again.safetensors").read_bytes() == path.read_bytes()


def test_packed_rows_are_laid_out_as_documented(tmp_path):
    codes = np.tile(np.int8([5, -3, -3, 9]), (1024, 256))
    int8_file(tmp_path / "a.safetensors", codes)
    tensors = safetensors.numpy.load_file(tmp_path / "a.safetensors")
    assert tensors["levels"].tolist() == [-3, 5] + [9] * 14
    assert tensors["vectors"][0, :2].tolist() == [0x01, 0x20]


@pytest.mark.parametrize(("version", "options"), [(1, {}), (1, {"max_words": 1}), (2, {}), (3, {})])
def test_no_flipped_bit_is_served(tmp_path, monkeypatch, version, options):
    path = tmp_path / "a.safetensors"
    if version == 1:
        path.write_bytes(VERSION_1.read_bytes())
    else:
        monkeypatch.setattr("skmeta.formats._levels._MIN_VALUES", 1 if version == 3 else 100)
        int8_file(path, np.arange(16, dtype=np.int8).reshape(4, 4))
    content, good = path.read_bytes(), read_embedding(path, **options)
    assert f'"version":"{version}"'.encode() in content
    for at in range(len(content)):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1 << at % 3]) + content[at + 1 :])
        try:
            loaded = read_embedding(path, format="native", **options)
        except VectorFileError:
            continue
        # Only padding may change unnoticed.
        assert (loaded.words, loaded.frequency_ordered) == (good.words, good.frequency_ordered)
        np.testing.assert_array_equal(loaded.lookup(good.words), good.vectors)
