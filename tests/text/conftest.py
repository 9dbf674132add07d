import numpy as np
import pytest

from skmeta import Embedding
from skmeta.embedding import wrap_table
from skmeta.embedding._subwords import Subwords

WORDS = ["the", ".", "a", "is", *(f"w{number}" for number in range(56))]


@pytest.fixture
def embedding():
    return Embedding(WORDS, np.random.default_rng(0).normal(0.5, 1, (len(WORDS), 8)))


@pytest.fixture
def other_embedding():
    words = [*WORDS[:50], "only", "here"]
    return Embedding(words, np.random.default_rng(1).normal(size=(len(words), 6)))


@pytest.fixture
def with_ngrams(embedding):
    ngrams = Subwords(np.random.default_rng(2).normal(size=(200, 8)), min_n=3, max_n=4)
    return wrap_table(embedding.words, embedding.vectors, subwords=ngrams)


@pytest.fixture
def texts():
    rng = np.random.default_rng(3)
    return [" ".join(rng.choice(WORDS[2:40], rng.integers(2, 9))) + " the ." for _ in range(80)]
