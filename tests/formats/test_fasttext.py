import gzip
import struct

import numpy as np
import pytest

from skmeta.formats import VectorFileError

WORDS = ["Cat", "cat", "päivä", "日本"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS) + 11, 3)).astype(np.float32)


def ngram_rows(word):
    marked = f"<{word}>"
    for length in (2, 3):
        for start in range(len(marked) - length + 1):
            state = 2166136261
            for byte in marked[start : start + length].encode():
                state = (state ^ (byte - 256 * (byte > 127))) * 16777619 % 2**32
            yield len(WORDS) + state % 11


def listed_vector(word):
    return MATRIX[[WORDS.index(word), *ngram_rows(word)]].mean(axis=0)


@pytest.mark.parametrize("version", [None, 11, 12])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_listed_and_unknown_words(read, fasttext_bytes, version, pack):
    embedding = read(pack(fasttext_bytes(WORDS, MATRIX, version=version)))
    assert embedding.words == WORDS
    np.testing.assert_allclose(embedding.vectors, list(map(listed_vector, WORDS)), atol=1e-6)
    np.testing.assert_allclose(embedding["yö😀"], MATRIX[[*ngram_rows("yö😀")]].mean(0), atol=1e-6)


def test_selected_words_keep_the_vectors_of_their_own_spelling(read, fasttext_bytes):
    embedding = read(fasttext_bytes(WORDS, MATRIX), lowercase=True, max_words=2)
    assert embedding.words == ["cat", "päivä"]
    expected = [listed_vector("Cat"), listed_vector("päivä")]
    np.testing.assert_allclose(embedding.vectors, expected, atol=1e-6)
    np.testing.assert_array_equal(embedding._subwords.table, MATRIX[len(WORDS) :])


@pytest.mark.parametrize("settings", [{"max_n": 0, "min_n": 0}, {"version": 11}])
def test_classifier_without_ngrams(read, fasttext_bytes, settings):
    embedding = read(fasttext_bytes(WORDS, MATRIX, labels=["__label__a"], **settings))
    assert embedding.words == WORDS
    assert not embedding.has_subwords
    np.testing.assert_array_equal(embedding.vectors, MATRIX[: len(WORDS)])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"quantised": True}, r"quantised.*\.ftz.* \.vec"), ({"version": 13}, r"version 13.* \.vec")],
)
def test_refused_by_name(read, fasttext_bytes, settings, message):
    with pytest.raises(VectorFileError, match=message):
        read(fasttext_bytes(WORDS, MATRIX, **settings))
    # fastText ends each number of a .vec with a space.
    rows = "".join(f"{word} 0.5 -1e-05 2 \n" for word in WORDS)
    assert read(f"{len(WORDS)} 3\n{rows}").words == WORDS


def test_truncated_anywhere(read, fasttext_bytes):
    content = fasttext_bytes(WORDS, MATRIX)
    for length in range(4, len(content), 7):
        with pytest.raises(VectorFileError, match="truncated"):
            read(content[:length])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_nothing_is_allocated_on_the_word_of_the_header(read, fasttext_bytes, pack):
    content = bytearray(fasttext_bytes(WORDS, MATRIX))
    struct.pack_into("<i", content, 8, 90_000)
    struct.pack_into("<i", content, 40, 2 * 10**9)
    struct.pack_into("<2q", content, -MATRIX.nbytes - 16, 2 * 10**9 + len(WORDS), 90_000)
    with pytest.raises(VectorFileError, match="truncated"):
        read(pack(content))


def test_nan_is_refused(read, fasttext_bytes):
    with pytest.raises(VectorFileError, match="NaN"):
        read(fasttext_bytes(WORDS, np.vstack([MATRIX, [np.nan] * 3])))
