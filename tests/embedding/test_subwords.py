import pickle

import numpy as np
import pytest

from skmeta.embedding._subwords import Subwords

WORDS = ["yö", "a", "", "epäjärjestelmällistyttämättömyydellänsäkään", "日本語😀", "exactly-14-chr"]
TABLE = np.arange(997)[:, None]


# The expected values are what spaCy's Vectors(mode="floret").get_batch gives for this table.
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            {"min_n": 4, "max_n": 5, "hash_count": 2, "hash_seed": 2166136261},
            [773.5, 735.5, 0.0, 531.744, 582.75, 559.212],
        ),
        (
            {"min_n": 1, "max_n": 2, "hash_count": 4},
            [507.656, 495.417, 0.0, 511.606, 509.0, 488.383],
        ),
    ],
)
def test_floret_matches_spacy(settings, expected):
    subwords = pickle.loads(pickle.dumps(Subwords(TABLE, scheme="floret", **settings)))
    np.testing.assert_allclose(subwords.vectors_of(WORDS)[:, 0], expected, atol=1e-3)


@pytest.mark.parametrize("lengths", [(1, 1), (3, 6), (5, 5)])
def test_fasttext_matches_gensim(lengths):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    expected = [np.mean(fasttext.ft_ngram_hashes(word, *lengths, 997) or 0) for word in WORDS]
    subwords = Subwords(TABLE, min_n=lengths[0], max_n=lengths[1])
    np.testing.assert_allclose(subwords.vectors_of(WORDS)[:, 0], expected, rtol=1e-6)


@pytest.mark.parametrize("scheme", ["fasttext", "floret"])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_vector_does_not_depend_on_the_other_words(scheme, dtype):
    subwords = Subwords(TABLE, scheme=scheme, min_n=2, max_n=3, dtype=dtype)
    words = [*WORDS, "\ud800"]
    alone = np.vstack([subwords.vectors_of([word]) for word in words])
    np.testing.assert_array_equal(subwords.vectors_of(words * 400), np.tile(alone, (400, 1)))
    assert subwords.vectors_of([]).shape == (0, 1)


@pytest.mark.parametrize(
    "settings", [{"scheme": "md5"}, {"hash_count": 2}, {"max_n": 10**6}, {"min_n": -1}, {"bow": 1}]
)
def test_bad_settings(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Subwords(TABLE, **{"min_n": 3, "max_n": 6, **settings})
