import pickle
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from skmeta.blocks import CharacterTfidf, WordTfidf, _ngrams
from skmeta.blocks._characters import NgramIndex, character_ngrams
from skmeta.text.reading import Reader, _reader, split_words, word_spans
from tests.models.topics import make_texts

TEXTS = [*make_texts(50)[0], "", "banana banana bandana", ""]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Isn't it 5 o'clock?!", ["isn't", "it", "5", "o'clock", "?", "!"]),
        ("Isn\u2019t ﬁne❤️", ["isn't", "fine", "❤️"]),
        ("Cafe\u0301 हिन्दी", ["café", "हिन्दी"]),
        ("我用iPhone", ["我", "用", "iphone"]),
        (" \n", []),
    ],
)
def test_words(text, words):
    assert list(split_words(text)) == words
    assert [next(iter(split_words(text[start:stop]))) for start, stop in word_spans(text)] == words


def words_and_pairs(text):
    return [*text.split(), *map(" ".join, pairwise(["<s>", *text.split()]))]


@pytest.mark.parametrize("batch", [100, 10**6])
@pytest.mark.parametrize(
    ("ours", "options"),
    [
        (CharacterTfidf(), {"analyzer": "char_wb", "ngram_range": (2, 5)}),
        (WordTfidf(), {"analyzer": words_and_pairs}),
    ],
)
def test_training_rows_are_scikit_learns(ours, options, batch, monkeypatch, path):
    monkeypatch.setattr(_reader, "_CHARACTERS_PER_BATCH", batch)
    theirs = TfidfVectorizer(sublinear_tf=True, **options).fit(TEXTS)
    found = pickle.loads(pickle.dumps(ours.fit(TEXTS))).transform(TEXTS).toarray()
    order = np.argsort(ours.get_feature_names_out())
    assert ours.get_feature_names_out()[order].tolist() == theirs.get_feature_names_out().tolist()
    assert_allclose(found[:, order], theirs.transform(TEXTS).toarray(), atol=1e-6)


def test_dropped_terms_count_towards_the_length(path):
    texts = ["a b", "a c", "a d"]
    small = WordTfidf(max_features=2).fit(texts)
    assert small.get_feature_names_out().tolist() == ["a", "<s> a"]
    whole = WordTfidf().fit_transform(texts)
    assert_allclose(small.transform(["a b", "a z"]).toarray(), whole[:2, :2].toarray())


@pytest.mark.parametrize(("clean", "unknown"), [(False, (1 + np.log(2)) ** 2 + 2), (True, 4)])
def test_an_unknown_word_that_recurs(clean, unknown, path):
    """Its pairs are "a z" and "z z". Only skmeta 0.2 damps the word itself."""
    row = WordTfidf(clean=clean).fit(["a", "a"]).transform(["a z z"]).toarray()
    assert_allclose(row, 1 / np.sqrt(2 + unknown * (1 + np.log(3 / 2)) ** 2), rtol=1e-6)


def test_codes_that_recur_in_training_get_columns_and_leave_the_words_alone(path):
    block = WordTfidf().fit(["failed with E4012", "again E4012 failed", "failed with X99871"])
    names = block.get_feature_names_out()
    plain, known, new = block.transform(["failed with", "failed E4012 with", "failed with Z5551"])
    assert set(names[(known - plain).indices]) == {"<id>", "<id:e4012>", "<id:4012>"}
    assert set(names[(new - plain).indices]) == {"<id>"}


def test_the_kernel_finds_the_columns_of_the_same_character_ngrams():
    words = [["hello", "a"], [], ["我", "😀é"], ["x" * 50, "he", "!"], []]
    ngrams = [[ngram for word in own for ngram in character_ngrams(word)] for own in words]
    known = sorted({ngram for own in ngrams for ngram in own})[::2]
    columns, bounds = NgramIndex(known).cut(words)
    expected = [[known.index(ngram) if ngram in known else -1 for ngram in own] for own in ngrams]
    assert [part.tolist() for part in np.split(columns, bounds[1:-1])] == expected


@pytest.mark.parametrize("path", ["plain"], indirect=True)
def test_only_a_huge_text_without_spaces_is_compiled_to_save_memory(path):
    spaced, unspaced = (Reader(False).read([unit * 400_000]) for unit in ("one ", "one,"))
    assert not _ngrams._compiling_pays(spaced)
    assert _ngrams._compiling_pays(unspaced)
