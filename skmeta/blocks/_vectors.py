"""The pooled vectors of a text, as a block."""

from collections import Counter
from typing import Any, Self

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta.blocks._base import Block
from skmeta.blocks._negation import find_negated
from skmeta.text import TextVectorizer
from skmeta.text.reading import Layout, Reader, Reading, for_each_batch, split_words
from skmeta.text.vectors import learn_relevance

# A word that training saw so often is no typo.
_OFTEN, _MAX_TRAINING_WORDS = 3, 20_000
_MAX_SAMPLED_TEXTS = 20_000
_NEGATED_WEIGHT = np.float32(1)


class PooledVectors(Block, TextVectorizer):
    """A ``TextVectorizer``'s features. With ``clean``, it also learns from the training texts.

    Their frequent words are never mended, and a word unlike all of theirs counts for less. As many
    features again hold the part of the vector that comes from negated words.
    """

    n_components = None

    def __init__(
        self, embedding: Any = "builtin:en", *, clean: bool = True, n_jobs: int | None = None
    ) -> None:
        self.embedding = embedding
        self.clean = clean
        self.n_jobs = n_jobs

    handle_missing = "empty"

    def learn(self, reading: Reading) -> None:
        self._training_words, self._anchors = [], None
        self._load_table()
        if not self._cleans:
            return
        self._training_words = _frequent_words(reading)
        self._anchors = np.empty((0, self._n_features_out), np.int8)
        places, weights, vectors = self._pooling.tokens(_sample(reading))
        counts = np.bincount(places.values, weights, len(vectors))
        self._anchors, self._least_weight = learn_relevance(vectors, counts)
        self._n_features_out *= 2
        self._forget()

    def _pool(self, reading: Reading, out: np.ndarray) -> None:
        if out.shape[1] == 1:
            self._pooling.pool(reading, out)
        else:
            self._pooling.pool(reading, out, find_negated(reading, self._pooling.is_compiled))
            out[:, 1] *= _NEGATED_WEIGHT

    def features(self, reading: Reading) -> np.ndarray:
        out = np.empty((len(reading), 1 + self._cleans, self._pooling.width), np.float32)
        if len(reading) == 1:
            self._pool(reading, out)
        else:
            for_each_batch(lambda at: self._pool(reading[at], out[at]), reading.texts, self.n_jobs)
        return out.reshape(len(reading), self._n_features_out)

    def shares(self, layout: Layout, weights: np.ndarray) -> np.ndarray:
        shares = self._pooling.shares(layout, weights.reshape(-1, self._pooling.width).T)
        if self._cleans:
            shares[:, 1] *= _NEGATED_WEIGHT * layout.by_chunk(find_negated(layout.reading, False))
        return shares.sum(axis=1) / (self._pooling.length(layout.reading) or 1)

    def reader(self) -> Reader:
        """Return a reader that mends texts, for all the blocks of the column."""
        return Reader(self._cleans, self._mender.respell, drops_courtesies=True)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.learn(Reader(self.clean, drops_courtesies=True).read(self._read(X)))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(texts := self._read(X)).transform(texts)

    def _values_of(self, X: Any) -> Reading:
        self._check_fitted()
        return self.reader().read(self._read(X))

    def mends(self, text: str) -> dict[str, str]:
        """Return each word of a text that is rewritten, with the word that it becomes."""
        chunks = Reader(True).read([text]).memo.chunks if self._cleans else []
        return {
            word: meant for chunk in chunks for word, meant in self._mender.mends(chunk).items()
        }

    def feature_names(self) -> list[str]:
        prefixes = ["textvectorizer", "negated"][: 1 + self._cleans]
        return [f"{prefix}{at}" for prefix in prefixes for at in range(self._pooling.width)]


def _frequent_words(reading: Reading) -> list[str]:
    counts: Counter[str] = Counter()
    for chunk, count in zip(
        reading.memo.chunks, np.bincount(reading.numbers).tolist(), strict=False
    ):
        for word in filter(str.isalpha, split_words(chunk)):
            counts[word] += count
    return [word for word, count in counts.most_common(_MAX_TRAINING_WORDS) if count >= _OFTEN]


def _sample(reading: Reading) -> Reading:
    """Return some of the texts, from all over a long list."""
    step = len(reading) // _MAX_SAMPLED_TEXTS + 1
    chunks = Ragged(reading.numbers, reading.bounds).take(np.arange(0, len(reading), step))
    return Reading(reading.texts[::step], reading.clean, reading.memo, chunks)
