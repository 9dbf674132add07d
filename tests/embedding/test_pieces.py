import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from skmeta import (
    Embedding,
    MetaEmbedding,
    TextVectorizer,
    VectorFileError,
    WordPooler,
    compact,
    load_embedding,
)
from skmeta.embedding import Subwords, Vocabulary, wrap_table
from tests.sample_pieces import KINDS, ODD_TEXTS, TEXTS, rows_of, write_model, write_network

# The sample tokenizers are so small that they cut most words.
pytestmark = pytest.mark.filterwarnings("ignore::skmeta.LowCoverageWarning")

UNLISTED = "unbankable"


@pytest.mark.parametrize("kind", KINDS)
def test_an_unlisted_word_is_the_mean_of_its_pieces(tmp_path, kind):
    table = load_embedding(write_network(tmp_path, kind))
    assert table.has_pieces
    assert not table.has_subwords
    assert UNLISTED not in table.words
    expected = rows_of(" " + UNLISTED, kind).mean(axis=0)
    assert_allclose(table[UNLISTED], expected, atol=1e-6)
    assert_allclose(WordPooler(table).fit_transform([UNLISTED])[0], expected, atol=1e-6)
    assert_array_equal(table["the"], rows_of(" the", kind)[0])


def test_the_models_normaliser_is_kept(tmp_path):
    table = load_embedding(write_network(tmp_path))
    assert_array_equal(table["THÉ"], table["the"])


def test_a_meta_embedding_has_the_words_that_pieces_make(tmp_path):
    sources = [write_network(tmp_path / kind, kind) for kind in KINDS]
    vectors = MetaEmbedding(sources).fit().transform([UNLISTED, "overcooked"])
    assert np.linalg.norm(vectors, axis=1).all()
    assert not np.allclose(*vectors)


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_the_native_format_keeps_pieces_types_and_pooling(tmp_path, dtype, mmap):
    vectorizer = compact(TextVectorizer(write_model(tmp_path)).fit(TEXTS), dtype=dtype)
    vectorizer.embedding_.save(path := tmp_path / "table.safetensors")
    table = load_embedding(path, mmap=mmap)
    assert (table.dtype, table.pooling, table.has_pieces) == (dtype, "mean", True)
    assert table.words == list(vectorizer.embedding_.words)
    for copy in table, pickle.loads(pickle.dumps(table)):
        assert_array_equal(TextVectorizer(copy).fit_transform(TEXTS), vectorizer.transform(TEXTS))


def test_only_tables_that_need_it_are_written_as_version_2(tmp_path):
    Embedding(["a"], [[1.0]]).save(tmp_path / "1.safetensors")
    load_embedding(write_model(tmp_path / "model")).save(tmp_path / "2.safetensors")
    for version in "12":
        with safe_open(tmp_path / f"{version}.safetensors", "numpy") as file:
            assert file.metadata()["version"] == version


def test_a_piece_that_points_outside_the_table_is_refused(tmp_path):
    load_embedding(write_model(tmp_path / "model")).save(path := tmp_path / "table.safetensors")
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    tensors = load_file(path)
    tensors["piece_rows"] = tensors["piece_rows"] + 10**6
    save_file(tensors, path, metadata)
    with pytest.raises(VectorFileError, match="piece"):
        load_embedding(path)


def test_int8_rows_are_close_and_leave_as_floats(tmp_path):
    table = load_embedding(write_model(tmp_path))
    small = compact(TextVectorizer(table).fit(TEXTS), dtype="int8").embedding_
    step = np.abs(table.vectors).max(axis=1, keepdims=True) / 127
    assert (np.abs(small.vectors - table.vectors) <= 0.501 * step).all()
    assert small.most_similar("the")[0][0] == table.most_similar("the")[0][0]
    with pytest.warns(UserWarning, match="not the pieces"):
        small.save(tmp_path / "table.bin")
    assert_array_equal(load_embedding(tmp_path / "table.bin").vectors, small.vectors)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("make", [TextVectorizer, WordPooler])
def test_compact_keeps_the_features_of_kept_texts_and_some_of_others(tmp_path, kind, make):
    model = make(load_embedding(write_network(tmp_path, kind), frequency_ordered=True)).fit(TEXTS)
    small = compact(model, max_words=20, keep_texts=TEXTS[:10])
    assert len(small.embedding_) < len(model.embedding_) / 2
    assert_allclose(small.transform(TEXTS[:10]), model.transform(TEXTS[:10]), atol=1e-6)
    assert small.transform([UNLISTED]).any()


def test_compact_keeps_the_pieces_of_a_meta_embedding(tmp_path):
    meta = MetaEmbedding([write_network(tmp_path / kind, kind) for kind in KINDS[:2]])
    small = compact(WordPooler(meta).fit(TEXTS))
    assert small.embedding_.has_pieces
    assert small.transform([UNLISTED]).any()


def test_compact_can_keep_ngrams():
    ngrams = Subwords(np.random.default_rng(0).normal(size=(50, 2)), min_n=2, max_n=3)
    words = Vocabulary.from_words(["the", "cat", "dog"])
    table = wrap_table(words, np.eye(3, 2, dtype="f4"), subwords=ngrams, frequency_ordered=True)
    pooler = WordPooler(table).fit(["the cat"])
    small = compact(pooler, max_words=2, keep_ngrams=True)
    assert small.embedding_.words == ["the", "cat"]
    assert_allclose(small.transform(["teh"]), pooler.transform(["teh"]), rtol=1e-6)
    assert not compact(pooler, max_words=2, keep_ngrams=False).transform(["teh"]).any()


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_model2vec_gives_the_same_vectors(tmp_path, kind):
    model2vec = pytest.importorskip("model2vec")
    texts = TEXTS + ODD_TEXTS
    theirs = model2vec.StaticModel.from_pretrained(
        write_model(tmp_path / "a", kind), normalize=True
    )
    for source in theirs, tmp_path / "a":
        assert_allclose(
            TextVectorizer(source, clean=False).fit_transform(texts),
            theirs.encode(texts),
            atol=1e-5,
        )
    load_embedding(theirs).save_pretrained(tmp_path / "b")
    saved = model2vec.StaticModel.from_pretrained(tmp_path / "b")
    assert_allclose(saved.encode(texts), theirs.encode(texts), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_sentence_transformers_gives_the_same_vectors(tmp_path, kind):
    library = pytest.importorskip("sentence_transformers")
    table, texts = load_embedding(write_model(tmp_path / "a", kind)), TEXTS + ODD_TEXTS
    table.save_pretrained(tmp_path / "b")
    theirs = library.SentenceTransformer(str(tmp_path / "b"), device="cpu")
    for source in table, theirs:
        assert_allclose(
            TextVectorizer(source, clean=False).fit_transform(texts),
            theirs.encode(texts),
            atol=1e-5,
        )


def test_a_table_for_another_way_of_pooling_is_not_saved_as_a_static_model(tmp_path):
    with pytest.raises(ValueError, match="Distiller"):
        load_embedding(write_network(tmp_path)).save_pretrained(tmp_path / "out")


@pytest.mark.parametrize("kind", [*KINDS, "builtin:en"])
def test_chunks_cut_together_get_the_pieces_that_each_has_alone(tmp_path, kind):
    pieces = load_embedding(write_model(tmp_path, kind) if kind in KINDS else kind)._pieces
    draw = random.Random(0)
    parts = [
        *"aeht:)'’é我😀\t\n\0\u0301\u3000\ud83dﬁİ",
        "the",
        "ooo",
        "http://t.co/",
        "",
        "Card",
        "iii",
        ".",
        ",",
    ]
    chunks = ["".join(draw.choices(parts, k=draw.randrange(4))) for _ in range(6000)]
    alone = [pieces.spans(chunk)[0].tolist() for chunk in chunks]
    rows, bounds = pieces.cut(chunks)
    assert [part.tolist() for part in np.split(rows, bounds[1:-1])] == alone
