"""TextClassifier, against the evaluator's baseline: TF-IDF under a linear SVM."""

import os
import pickle

import numpy as np

from skmeta import TextClassifier, load_embedding
from skmeta.datasets import fetch_sentence_benchmark
from skmeta.evaluation.sentences._classification import make_baseline

from .common import best_time, scaled

MODELS = {"TextClassifier": TextClassifier, "TF-IDF": make_baseline}


def generated(n_texts, n_classes):
    """Return texts of twelve English words, one of which tells the class."""
    words = np.array(load_embedding("builtin:en").words.take(np.arange(20_000)), object)
    rng = np.random.default_rng(0)
    rows = np.int64(len(words) ** rng.random((n_texts, 12))) - 1
    rows[:, 0] = rng.integers(1000, 1000 + 20 * n_classes, n_texts)
    return list(map(" ".join, words[rng.permuted(rows, axis=1)])), rows[:, 0] % n_classes


def intents():
    """Return Banking77's training set, or as many stand-ins."""
    if not os.environ.get("SKMETA_DATA"):
        return generated(max(scaled(10_003), 200), 77)
    benchmark = fetch_sentence_benchmark("Banking77", subset="train")
    rows = np.random.default_rng(0).permutation(len(benchmark))[: max(scaled(10_003), 200)]
    return benchmark.data[rows].tolist(), benchmark.target[rows]


class Banking77:
    timeout = 600

    def setup(self):
        self.texts, self.labels = intents()

    def _fit(self, name):
        return MODELS[name]().fit(self.texts, self.labels)

    def track_fit_time_over_tfidf(self):
        """The target is at most 1."""
        ours, theirs = (best_time(lambda name=name: self._fit(name), 2) for name in MODELS)
        return ours / theirs

    def track_saved_size_over_tfidf(self):
        """The target is at most 1."""
        ours, theirs = (len(pickle.dumps(self._fit(name))) for name in MODELS)
        return ours / theirs

    def track_one_text_time_over_tfidf(self):
        def time_of(model):
            return best_time(lambda: [model.predict([text]) for text in self.texts[:100]])

        ours, theirs = (time_of(self._fit(name)) for name in MODELS)
        return ours / theirs


class MillionTexts:
    params = tuple(MODELS)
    param_names = ("model",)
    timeout = 7200

    def setup(self, name):
        self.texts, self.labels = generated(max(scaled(1_000_000), 200), 4)

    def peakmem_fit(self, name):
        """The target is at most 8 GB."""
        MODELS[name]().fit(self.texts, self.labels)

    def track_fit_seconds(self, name):
        return best_time(lambda: MODELS[name]().fit(self.texts, self.labels), 1)
