"""The dropout network against MLPClassifier, on mean-pooled word vectors."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from skmeta import DropoutMLPClassifier, WordPooler

from .common import best_time, source
from .text import labelled_texts

# The training size, and the split that is scored, with its size.
TASKS = {"TREC": (5452, "test", 500), "SST-2": (67_349, "dev", 872)}


def features(task):
    embedding = source("glove")
    n_train, scored, n_scored = TASKS[task]
    texts, y = labelled_texts(task, "train", embedding, n_train)
    scored_texts, y_scored = labelled_texts(task, scored, embedding, n_scored)
    pooler = WordPooler(embedding).fit(texts)
    return pooler.transform(texts), y, pooler.transform(scored_texts), y_scored


class Epochs:
    params = tuple(TASKS)
    param_names = ("task",)
    timeout = 300

    def setup(self, task):
        warnings.simplefilter("ignore", ConvergenceWarning)
        self.X, self.y, *_ = features(task)
        self.model = DropoutMLPClassifier(early_stopping=False, max_iter=10, random_state=0)
        self.model.fit(self.X[:100], self.y[:100])

    def time_ten_epochs(self, task):
        self.model.fit(self.X, self.y)

    def track_speedup_over_mlp_classifier(self, task):
        """Ten epochs on the same float32 input; the target is at least 1."""
        peer = MLPClassifier(max_iter=10, random_state=0)
        peer_time = best_time(lambda: peer.fit(self.X, self.y))
        return peer_time / best_time(lambda: self.model.fit(self.X, self.y))


class Accuracy:
    params = (
        tuple(TASKS),
        ("DropoutMLPClassifier", "MLPClassifier", "MLPClassifier, stopping early"),
    )
    param_names = ("task", "model")
    timeout = 1200

    def track_accuracy(self, task, name):
        """The mean over three seeds, with default parameters, on TREC test and SST-2 dev."""
        warnings.simplefilter("ignore", ConvergenceWarning)
        X, y, X_scored, y_scored = features(task)
        model = DropoutMLPClassifier()
        if name.startswith("MLPClassifier"):
            model = MLPClassifier(early_stopping=name != "MLPClassifier")
        scores = [
            model.set_params(random_state=seed).fit(X, y).score(X_scored, y_scored)
            for seed in range(3)
        ]
        return 100 * np.mean(scores)
