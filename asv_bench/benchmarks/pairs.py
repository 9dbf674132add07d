"""PairClassifier, against TextClassifier on the joined texts and against a transformer."""

import os
from importlib.util import find_spec

import numpy as np

from skmeta import MatchFeaturizer, PairClassifier, TextClassifier, clear_cache, load_embedding
from skmeta.datasets import fetch_sentence_benchmark

from .classifier import generated
from .common import best_time, scaled


def questions():
    """Return 23,497 of QQP's training pairs, or as many stand-ins."""
    n_pairs = max(scaled(23_497), 200)
    if os.environ.get("SKMETA_DATA"):
        benchmark = fetch_sentence_benchmark("QQP", subset="train")
        return list(map(tuple, benchmark.data[:n_pairs])), benchmark.target[:n_pairs]
    texts, labels = generated(n_pairs, 2)
    others = [texts[at - 1 + label].partition(" ")[2] for at, label in enumerate(labels)]
    return list(zip(texts, others, strict=True)), labels


class QQP:
    timeout = 900

    def setup(self):
        self.pairs, self.labels = questions()
        self.model = PairClassifier().fit(self.pairs, self.labels)

    def _predict_unremembered(self):
        clear_cache()
        self.model.predict(self.pairs)

    def track_fit_time_over_text_classifier(self):
        """The target is under 2."""
        joined = list(map(" ".join, self.pairs))
        ours = best_time(lambda: PairClassifier().fit(self.pairs, self.labels), 2)
        return ours / best_time(lambda: TextClassifier().fit(joined, self.labels), 2)

    def track_predict_speedup_over_a_transformer(self):
        """The target is at least 50. On real texts only, of which the peer encodes a tenth."""
        if not os.environ.get("SKMETA_DATA") or not find_spec("sentence_transformers"):
            return np.nan
        from sentence_transformers import SentenceTransformer

        peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
        texts = [text for pair in self.pairs[::10] for text in pair]
        theirs = best_time(lambda: peer.encode(texts), 2) * 2 * len(self.pairs) / len(texts)
        return theirs / best_time(self._predict_unremembered)

    def time_one_pair(self):
        self.model.predict(self.pairs[:1])


class LongDocuments:
    """Two documents, whose words follow Zipf's law. Time and memory should grow linearly."""

    params = (10_000, 100_000, 1_000_000)
    param_names = ("n_words",)
    timeout = 300

    def setup(self, n_words):
        words = np.array(load_embedding("builtin:en").words.take(np.arange(40_000)), object)
        shares = np.random.default_rng(0).random((2, scaled(n_words)))
        self.pairs = [tuple(map(" ".join, words[np.int64(len(words) ** shares) - 1]))]
        self.featurizer = MatchFeaturizer().fit(self.pairs)

    def time_transform(self, n_words):
        self.featurizer.transform(self.pairs)

    def peakmem_transform(self, n_words):
        self.featurizer.transform(self.pairs)
