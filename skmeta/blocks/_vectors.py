"""The pooled vectors of a text, as a block."""

from collections import Counter
from typing import Any, Self

import numpy as np

from skmeta.blocks._base import Block
from skmeta.blocks._polarity import POLAR_WORDS, negation_reverses
from skmeta.text import TextVectorizer
from skmeta.text.reading import Layout, Reader, Reading, clean_chunk, for_each_batch, split_words
from skmeta.text.vectors import learn_relevance

# A word that training saw so often is no typo.
_OFTEN, _MAX_TRAINING_WORDS = 3, 20_000
# The texts from which the relevance of words is learnt, and the effect of negation.
_MAX_SAMPLED, _MAX_JUDGED = 20_000, 3000


class PooledVectors(Block, TextVectorizer):
    """A ``TextVectorizer``'s features. With ``clean``, it also learns from the training texts.

    Their frequent words are never mended, a word unlike all of theirs counts for less, and a
    negated word counts against itself if the targets are such that negation reverses them.
    """

    n_components, handle_missing = None, "empty"
    _negates = False

    def __init__(
        self, embedding: Any = "builtin:en", *, clean: bool = True, n_jobs: int | None = None
    ) -> None:
        self.embedding = embedding
        self.clean = clean
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from texts; ``y``, if it is a matrix of numbers, has their targets."""
        self._training_words, self._anchors, self._negates = [], None, False
        self._load_table()
        if not self._cleans:
            return self
        texts = self._read(X)
        reading = Reader(True, drops_courtesies=True).read(texts)
        self._training_words = _frequent_words(reading)
        self._anchors = np.empty((0, self._n_features_out), np.int8)
        places, weights, vectors = self._pooling.tokens(reading.take(_sample(texts, _MAX_SAMPLED)))
        if getattr(y, "ndim", 0) == 2:
            sample = reading.take(rows := _sample(texts, _MAX_JUDGED))
            versions = sample, sample.negated(), Reader(True).read(POLAR_WORDS)
            plain, negated, polar = map(self.features, versions)
            self._negates = negation_reverses(plain, negated, polar, y[rows].astype(np.float32))
        counts = np.bincount(places.values, weights, len(vectors))
        self._anchors, self._least_weight = learn_relevance(vectors, counts)
        self._forget()
        return self

    def learn(self, reading: Reading) -> None:
        self.fit(reading.texts)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(texts := self._read(X), y).transform(texts)

    def reader(self) -> Reader:
        """Return a reader that mends texts and marks negation, for all the blocks of a column."""
        respell = self._mender.respell
        return Reader(self._cleans, respell, drops_courtesies=True, marks_negated=self._negates)

    def _values_of(self, X: Any) -> Reading:
        self._check_fitted()
        return self.reader().read(self._read(X))

    def features(self, reading: Reading) -> np.ndarray:
        pooling, out = self._pooling, np.empty((len(reading), self._n_features_out), np.float32)
        if len(out) == 1:
            pooling.pool(reading, out)
        else:
            for_each_batch(
                lambda at: pooling.pool(reading[at], out[at]), reading.texts, self.n_jobs
            )
        return out

    def shares(self, layout: Layout, weights: np.ndarray) -> np.ndarray:
        return self._pooling.shares(layout, weights) / (self._pooling.length(layout.reading) or 1)

    def mends(self, layout: Layout) -> dict[str, str]:
        """Return each word of a text that is rewritten, with the word that it becomes."""
        written = map(layout.reading.memo.written.__getitem__, layout.numbers.tolist())
        return self._mender.mends(
            map(clean_chunk, map(str.lstrip, written)) if self._cleans else ()
        )

    def feature_names(self) -> list[str]:
        return [f"textvectorizer{at}" for at in range(self._n_features_out)]


def _sample(texts: list[str], size: int) -> np.ndarray:
    return np.sort(np.random.RandomState(0).permutation(len(texts))[:size])


def _frequent_words(reading: Reading) -> list[str]:
    counts: Counter[str] = Counter()
    for chunk, count in zip(
        reading.memo.chunks, np.bincount(reading.numbers).tolist(), strict=False
    ):
        for word in filter(str.isalpha, split_words(chunk)):
            counts[word] += count
    return [word for word, count in counts.most_common(_MAX_TRAINING_WORDS) if count >= _OFTEN]
