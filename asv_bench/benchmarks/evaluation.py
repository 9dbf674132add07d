"""The word suite: under 20 s on 200,000 x 300, and analogies 10 times as fast as gensim."""

import os

import numpy as np

from skmeta.datasets import Benchmark, fetch_word_benchmark
from skmeta.evaluation import WordProtocol, evaluate_words

from .common import SCALE, WORK, best_time, scaled, source

N_WORDS = 200_000


def has_real_inputs():
    return SCALE == 1 and all(map(os.environ.get, ["SKMETA_DATA", "SKMETA_VECTORS"]))


def generated(embedding, kind, n_items, n_distinct):
    """Return a benchmark of the size of a real one, on as few distinct words."""
    rng = np.random.default_rng(n_items)
    words = np.array(embedding.words[: max(scaled(n_distinct), 4)], dtype=object)
    items = rng.choice(words, (scaled(n_items), 4))
    data, target = {
        "analogy": (items[:, :3], items[:, 3]),
        "similarity": (items[:, :2], rng.random(len(items))),
        "categories": (items[:, 0], rng.integers(max(scaled(56), 2), size=len(items))),
    }[kind]
    return Benchmark(f"{kind}-{n_items}", kind, data, target)


class WordSuite:
    timeout = 600
    number = 1

    def setup(self):
        self.embedding = source("glove", N_WORDS)
        self.options = {}
        if not has_real_inputs():
            sizes = [
                ("analogy", 19_544, 905),
                ("analogy", 8000, 1000),
                ("similarity", 11_000, 8000),
                ("categories", 5231, 40_000),
            ]
            tasks = [generated(self.embedding, *size) for size in sizes]
            self.options = {"tasks": tasks, "protocol": WordProtocol(trim_by="rank")}

    def time_whole_suite(self):
        evaluate_words(self.embedding, **self.options)

    def peakmem_whole_suite(self):
        evaluate_words(self.embedding, **self.options)


class GoogleAnalogies:
    """Both search all the words, and skip questions with an unknown one."""

    timeout = 1200

    def setup(self):
        self.embedding = source("glove", N_WORDS)
        self.protocol = WordProtocol(handle_unknown="skip", trim=None)
        if has_real_inputs():
            self.questions = fetch_word_benchmark("Google")
        else:
            self.questions = generated(self.embedding, "analogy", 19_544, 905)

    def time_google(self):
        evaluate_words(self.embedding, tasks=self.questions, protocol=self.protocol)

    def _time_gensim(self, peer, questions):
        WORK.mkdir(parents=True, exist_ok=True)
        path = WORK / "questions.txt"
        lines = map(" ".join, np.column_stack([questions.data, questions.target]))
        path.write_text("\n".join([": all", *lines]), encoding="utf-8")
        return best_time(lambda: peer.evaluate_word_analogies(path), repeat=2)

    def track_times_as_fast_as_gensim(self):
        """gensim needs minutes, so its time is extrapolated from two samples of the questions."""
        from gensim.models import KeyedVectors

        peer = KeyedVectors(self.embedding.width)
        peer.add_vectors(list(self.embedding.words), self.embedding.vectors)
        few, many = (self.questions.take(slice(None, None, step)) for step in (200, 20))
        short, long = self._time_gensim(peer, few), self._time_gensim(peer, many)
        per_question = (long - short) / (len(many) - len(few))
        return (long + per_question * (len(self.questions) - len(many))) / best_time(
            self.time_google
        )

    track_times_as_fast_as_gensim.unit = "ratio"
