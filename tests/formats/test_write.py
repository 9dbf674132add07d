import numpy as np
import pytest

from skmeta import Embedding
from skmeta._utils.strings import pack
from skmeta.embedding import wrap_table
from skmeta.embedding._io import read_embedding, write_blocks
from skmeta.embedding._subwords import Subwords
from skmeta.formats._errors import MAX_WORD_BYTES
from skmeta.formats._write import check_can_write

NAMES = ["a.vec", "a.bin", "a.safetensors"]
PIECES = [*'a1,;"#.-e\0\x01\x0b\x85\xa0\u2028\ufeffä日😀', "nan", "0", "sep=", "<html>"]


def random_embedding(rng):
    n_words, width = rng.choice([0, 1, 2, 3, 150]), rng.choice([1, 2, 3, 17])
    pieces = (rng.integers(len(PIECES), size=rng.integers(4)) for _ in range(n_words))
    words = dict.fromkeys("".join(PIECES[piece] for piece in word) for word in pieces)
    vectors = rng.normal(size=(len(words), width)) * 10.0 ** rng.integers(-9, 9)
    return Embedding(words, vectors.round() if rng.random() < 0.3 else vectors)


@pytest.mark.parametrize("name", NAMES)
def test_random_tables_read_back_the_same(tmp_path, name):
    rng = np.random.default_rng(0)
    for _ in range(200):
        saved = random_embedding(rng)
        saved.save(tmp_path / name)
        loaded = read_embedding(tmp_path / name)
        assert loaded.words == saved.words
        assert loaded.vectors.shape == saved.vectors.shape
        assert loaded.vectors.tobytes() == saved.vectors.tobytes()


@pytest.mark.parametrize("name", NAMES)
def test_the_longest_word_and_a_very_wide_row(tmp_path, name):
    vectors = np.random.default_rng(0).normal(size=(2, 20_000))
    saved = Embedding(["ä" * (MAX_WORD_BYTES // 2), "b"], vectors)
    saved.save(tmp_path / name)
    assert read_embedding(tmp_path / name)._digest == saved._digest


@pytest.mark.parametrize("name", [*NAMES, "A.TXT.GZ", "a.bin.bz2", "a.vec.xz"])
def test_bytes_depend_on_neither_blocks_nor_threads(tmp_path, name):
    saved = Embedding(map(str, range(99)), np.random.default_rng(0).normal(size=(99, 5)))
    saved.save(tmp_path / name)

    def reused_blocks():
        block = np.empty((3, 5))
        for start in range(0, 99, 3):
            block[:] = saved.vectors[start : start + 3]
            yield block

    write_blocks(tmp_path / f"streamed-{name}", saved.words, 5, reused_blocks(), n_jobs=3)
    assert (tmp_path / f"streamed-{name}").read_bytes() == (tmp_path / name).read_bytes()
    assert read_embedding(tmp_path / name)._digest == saved._digest


@pytest.mark.parametrize("name", NAMES[:2])
@pytest.mark.parametrize("blank", " \t\n\r")
def test_whitespace_is_refused_or_replaced(tmp_path, name, blank):
    embedding = Embedding(["a", f"new{blank}york", "new-york"], np.eye(3))
    with pytest.raises(ValueError, match=r"1 word, such as 'new.+york'.*replace_whitespace"):
        embedding.save(tmp_path / name)
    with pytest.raises(ValueError, match="would both become 'new-york'"):
        embedding.save(tmp_path / name, replace_whitespace="-")
    assert not list(tmp_path.iterdir())
    embedding.save(tmp_path / name, replace_whitespace="_")
    assert read_embedding(tmp_path / name).words == ["a", "new_york", "new-york"]


@pytest.mark.parametrize(
    ("name", "word", "options", "error", "message"),
    [
        ("a.csv", "a", {}, ValueError, "which format"),
        ("a.gz", "a", {}, ValueError, "which format"),
        ("a.vec", "a", {"format": "glove"}, ValueError, "format must"),
        ("a.safetensors.gz", "a", {}, ValueError, "Leave .gz out"),
        ("absent/a.vec", "a", {}, FileNotFoundError, "does not exist"),
        ("a.bin", "a b", {}, ValueError, "no space"),
        ("a.vec", "a", {"replace_whitespace": " "}, ValueError, "without whitespace"),
        pytest.param("a.vec", "a" * (MAX_WORD_BYTES + 1), {}, ValueError, "longer", id="long"),
    ],
)
def test_refusals_before_any_work(tmp_path, name, word, options, error, message):
    with pytest.raises(error, match=message):
        check_can_write(tmp_path / name, pack([word]), **options)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("block", "message"),
    [
        (np.ones((1, 2)), "1 vectors for 2 words"),
        (np.ones((3, 2)), "does not fit"),
        (np.ones((2, 3)), "does not fit"),
        (np.array([[1, 2], [1e300, 4]]), "'b' is not finite"),
    ],
)
def test_a_failure_leaves_the_earlier_file(tmp_path, name, block, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(ValueError, match=message):
        write_blocks(tmp_path / name, Embedding(["a", "b"], np.eye(2)).words, 2, [block])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_binary_does_not_round_float64(tmp_path):
    with pytest.raises(ValueError, match="would round the vector of 'b'"):
        Embedding(["a", "b"], [[0.5], [0.1]], dtype="float64").save(tmp_path / "a.bin")


def test_losing_ngrams_is_warned_of(tmp_path):
    plain = Embedding(["a"], [[1]])
    embedding = wrap_table(plain.words, plain.vectors, subwords=Subwords([[2]], min_n=1, max_n=2))
    with pytest.warns(UserWarning, match="not the n-grams"):
        embedding.save(tmp_path / "a.vec")
