import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer

from skmeta import MetaEmbedding, load_embedding

WORDS = ["null", "cat", "ä"]
VECTORS = np.array([[1, 2], [3, 4.5], [5, 6]], np.float32)
CORPUS = [["the", "cat", "sat", "on", "the", "mat"], ["the", "äänestäjä", "sat"]] * 3


@pytest.fixture
def models():
    return pytest.importorskip("gensim.models")


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def assert_is_the_table(source):
    table = load_embedding(source)
    assert table.words == WORDS
    assert_array_equal(table.vectors, VECTORS, strict=True)
    assert not table.frequency_ordered


def test_dict():
    assert_is_the_table(dict(zip(WORDS, VECTORS.tolist(), strict=True)))
    assert load_embedding({"a": [0.1]}, dtype="float64")["a"][0] == 0.1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({}, "empty"),
        ({"a": [1, 2], "b": [1]}, "'b' has"),
        ({"a": [1, 2], "b": 3}, "'b' has"),
        ({"a": [1, 2], "b": [1, [2]]}, "'b' has"),
        ({"a": 0, "b": 1}, "'a' has"),
        ({"a": ["1", "2"]}, "'a' has"),
        ({"glove": "glove.vec"}, "MetaEmbedding"),
        ({"a": [1, 2], "b": [1, np.nan]}, "'b'.*NaN"),
        ({"a": [1e300]}, "'a'.*too large"),
    ],
)
def test_a_bad_dict_names_the_word(source, message):
    with pytest.raises(ValueError, match=message):
        load_embedding(source)


def test_pandas_layouts(pd):
    frame = pd.DataFrame(VECTORS, index=WORDS)
    assert_is_the_table(frame)
    assert_is_the_table(frame.astype("Float64"))
    assert_is_the_table(frame.reset_index())
    assert_is_the_table(frame.set_axis([7, 8, 9]).assign(word=WORDS))
    assert_is_the_table(pd.DataFrame({"word": WORDS, "vector": list(VECTORS)}))
    assert_is_the_table(pd.Series(list(VECTORS), index=WORDS))
    assert_is_the_table(load_embedding(frame).to_pandas())


def test_polars_layouts():
    pl = pytest.importorskip("polars")
    assert_is_the_table(pl.DataFrame({"word": WORDS, "x": VECTORS[:, 0], "y": VECTORS[:, 1]}))
    assert_is_the_table(pl.DataFrame({"word": WORDS, "vector": VECTORS}))


def test_frames_that_could_be_misread(pd):
    frame = pd.DataFrame(VECTORS, index=WORDS)
    saved_with_index = io.StringIO(frame.reset_index().to_csv())
    for bad, message in [
        (frame.reset_index(drop=True), "words in the index or in one column"),
        (frame.assign(tag=["a", "b", "c"]), r"text in \['its index', 'tag'\]"),
        (frame.assign(flag=True), "'flag' is not all numbers"),
        (frame.iloc[:, :0], "no column of numbers"),
        (pd.read_csv(saved_with_index, keep_default_na=False), "saved index"),
        (frame.assign(count=[9, 5, 2]), r"whole numbers in the columns \['count'\]"),
        (pd.read_csv(io.StringIO(frame.to_csv()), index_col=0), "keep_default_na=False"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            load_embedding(bad)


def test_word2vec_is_copied(models):
    model = models.Word2Vec(CORPUS, vector_size=4, min_count=1, workers=1, epochs=1)
    table = load_embedding(model)
    assert table.words == model.wv.index_to_key
    assert_array_equal(table.vectors, model.wv.vectors)
    assert table.frequency_ordered
    assert not np.shares_memory(table.vectors, model.wv.vectors)


def test_keyed_vectors_with_unfilled_rows_and_no_counts(models):
    keyed = models.KeyedVectors(2, count=5)
    for word, vector in zip(WORDS, VECTORS, strict=True):
        keyed.add_vector(word, vector)
    assert_is_the_table(keyed)
    with pytest.raises(ValueError, match="no words"):
        load_embedding(models.Word2Vec())


def test_an_unsorted_vocabulary_is_not_frequency_ordered(models):
    model = models.Word2Vec(CORPUS, vector_size=4, min_count=1, sorted_vocab=0, epochs=1)
    assert not load_embedding(model).frequency_ordered


def test_fasttext_keeps_its_ngrams(models):
    model = models.FastText(CORPUS, vector_size=4, min_count=1, bucket=97, workers=1, epochs=1)
    words = ["cat", "cats", "äänestäjät", "日本語"]
    assert_allclose(load_embedding(model).lookup(words), model.wv[words], atol=1e-6)
    plain = models.FastText(CORPUS, vector_size=4, min_count=1, max_n=0, workers=1, epochs=1)
    assert not load_embedding(plain).has_subwords


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (VECTORS, r"Embedding\(words, vectors\)"),
        (None, "got NoneType"),
        (io.BytesIO(), "file's path"),
        (TfidfVectorizer(), "embed_words"),
        (MetaEmbedding(["a.vec", "b.vec"]), "to_embedding"),
    ],
)
def test_other_objects_get_advice(source, advice):
    with pytest.raises(TypeError, match=advice):
        load_embedding(source)
