"""A warm ``TextClassifier.fit``, with all its inner validation, against one fit of TF-IDF."""

import os
from collections import Counter

import numpy as np

from skmeta import TextClassifier
from skmeta.datasets import fetch_sentence_benchmark
from skmeta.evaluation.sentences._classification import make_baseline

from .classifier import generated
from .common import best_time, scaled


def tagged_comments(n_texts, n_labels):
    """Return texts, tagged with those of ``n_labels`` words that they hold, or else in turn."""
    if os.environ.get("SKMETA_DATA"):
        texts = fetch_sentence_benchmark("GoEmotions", subset="train").data[:n_texts].tolist()
    else:
        texts = generated(n_texts, 2)[0]
    words = [dict.fromkeys(text.lower().split()) for text in texts]
    common = Counter(word for own in words for word in own).most_common(100 + n_labels)[100:]
    numbers = {word: at for at, (word, _) in enumerate(common)}
    matrix = np.zeros((n_texts, n_labels), int)
    for row, own in enumerate(words):
        matrix[row, [numbers[word] for word in own if word in numbers] or row % n_labels] = 1
    return texts, matrix


def make_task(name):
    if name == "477 tags":
        return tagged_comments(max(scaled(1000), 200), max(scaled(477), 20))
    texts, matrix = tagged_comments(max(scaled(20_000), 400), max(scaled(2000), 20))
    return texts, matrix[:, ::-1].argmax(axis=1)  # a text's rarest tag is its class


class ManyLabels:
    params = ("477 tags", "2,000 classes")
    param_names = ("task",)
    timeout = 1800

    def setup(self, name):
        self.task = make_task(name)
        TextClassifier().fit(*generated(1500, 3))  # compiles the solver

    def track_fit_time_over_tfidf(self, name):
        """The target is at most 2."""
        models = TextClassifier(), make_baseline()
        ours, theirs = (best_time(lambda model=model: model.fit(*self.task), 1) for model in models)
        return ours / theirs

    def peakmem_fit(self, name):
        """The target is at most 4 GB."""
        TextClassifier().fit(*self.task)
