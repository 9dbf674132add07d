"""The vector files in gensim's own test data, against gensim's reading of them."""

import numpy as np
import pytest

from skmeta import Embedding
from skmeta.embedding._io import read_embedding
from skmeta.formats import VectorFileError

gensim = pytest.importorskip("gensim")
datapath = pytest.importorskip("gensim.test.utils").datapath
load_word2vec = gensim.models.KeyedVectors.load_word2vec_format


@pytest.mark.parametrize(
    ("name", "their_options"),
    [
        ("crime-and-punishment.vec", {}),
        ("lee_fasttext.vec", {}),
        ("pang_lee_polarity_fasttext.vec", {"encoding": "latin-1"}),
        ("toy-model.vec", {}),
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("IT.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("high_precision.kv.txt", {"datatype": np.float64}),
        ("high_precision.kv.bin", {"binary": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("poincare_vectors.bin", {"binary": True}),
        ("word2vec_pre_kv_c", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
# gensim leaves a file without a header open.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_word2vec_and_glove(name, their_options):
    theirs = load_word2vec(datapath(name), **their_options)
    ours = read_embedding(
        datapath(name), encoding=their_options.get("encoding"), dtype=their_options.get("datatype")
    )
    assert ours.words == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors, theirs.vectors)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("crime-and-punishment.bin", "utf-8"),
        ("lee_fasttext.bin", "utf-8"),
        ("lee_fasttext_new.bin", "utf-8"),
        ("non_ascii_fasttext.bin", "utf-8"),
        ("cp852_fasttext.bin", "cp852"),
        ("toy-model.bin", "utf-8"),
        ("toy-model-pretrained.bin", "utf-8"),
    ],
)
def test_fasttext(name, encoding):
    theirs = gensim.models.fasttext.load_facebook_vectors(datapath(name), encoding=encoding)
    ours = read_embedding(datapath(name), encoding=encoding)
    assert ours.words == theirs.index_to_key
    np.testing.assert_allclose(ours.vectors, theirs.vectors, atol=1e-5, rtol=0)
    unknown = ["unheard", "hääyöaie", "замечательно", "日本語", "😀", "two words"]
    np.testing.assert_allclose(ours.lookup(unknown), theirs[unknown], atol=1e-5, rtol=0)


def test_fasttext_classifier_matches_its_own_vec_file():
    """gensim refuses classifiers, but fastText wrote this one's vectors as text too."""
    model, text = (
        read_embedding(datapath(f"pang_lee_polarity_fasttext.{suffix}"), encoding="latin-1")
        for suffix in ("bin", "vec")
    )
    assert model.words == text.words
    np.testing.assert_allclose(model.vectors, text.vectors, rtol=1e-4)


@pytest.mark.parametrize("name", ["word2vec_3.3", "ft_kv_3.6.0.model.gz"])
def test_models_are_not_unpickled(name):
    with pytest.raises(VectorFileError, match=r"pickle.*load_embedding\(gensim\.models\.\w+\.load"):
        read_embedding(datapath(name))


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.txt.gz"])
def test_gensim_reads_what_we_write_and_back(tmp_path, name):
    words = ["the", "päivä", "a\xa0b", "\x85", "1999", ""]
    ours = Embedding(words, np.random.default_rng(0).normal(size=(6, 7)) ** 9)
    ours.save(tmp_path / name)
    theirs = load_word2vec(tmp_path / name, binary=name == "a.bin")
    assert theirs.index_to_key == words
    np.testing.assert_array_equal(theirs.vectors, ours.vectors)
    ours.to_gensim().save_word2vec_format(str(tmp_path / name), binary=name == "a.bin")
    assert read_embedding(tmp_path / name)._digest == ours._digest
