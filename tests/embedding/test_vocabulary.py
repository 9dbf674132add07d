import pickle

import numpy as np
import pytest

from skmeta.embedding._vocabulary import Vocabulary

WORDS = ["the", "", "päivä", "a\0b", "two words", "😀"]


def test_behaves_as_a_list():
    vocabulary = Vocabulary.from_words(iter(WORDS))
    assert list(vocabulary) == vocabulary == WORDS == pickle.loads(pickle.dumps(vocabulary))
    for key in (2, -1, np.int64(3), slice(1, 4), slice(None, None, -2), slice(9, 9)):
        assert vocabulary[key] == WORDS[key]
    assert vocabulary.index("päivä") == 2
    with pytest.raises(IndexError):
        vocabulary[6]
    with pytest.raises(ValueError, match="not in"):
        vocabulary.index("the", 1)


def test_find_and_subset():
    vocabulary = Vocabulary.from_words(WORDS)
    assert vocabulary.find(["😀", "The", "", "\ud800", "a"]).tolist() == [5, -1, 1, -1, -1]
    assert vocabulary.subset(np.array([4, 0])).find(vocabulary).tolist() == [1, -1, -1, -1, 0, -1]
    assert Vocabulary(vocabulary.buffer, vocabulary.offsets[2:4]) == Vocabulary.from_words(
        ["päivä"]
    )
    assert None not in vocabulary
    assert "a" not in Vocabulary.from_words([])
