"""From a new process to the first features, beside ``TfidfVectorizer``."""

import json
import os
import subprocess
import sys
import tempfile

from .classifier import intents
from .common import best_time, scaled, source, source_file
from .text import sentences
from .vectorizer import mixed_texts

SCRIPT = """
import sys
{}
encoder.fit_transform(sys.stdin.read().splitlines())
"""
PEER = "from sklearn.feature_extraction.text import TfidfVectorizer; encoder = TfidfVectorizer()"
ENCODERS = {
    "WordPooler": "from skmeta import WordPooler; encoder = WordPooler(sys.argv[1])",
    "TextVectorizer": "from skmeta import TextVectorizer; encoder = TextVectorizer()",
}


class ColdStart:
    """A whole script, with nothing compiled. The pooler reads a native file of 100,000 words."""

    params = (tuple(ENCODERS), (10, 10_000))
    param_names = ("encoder", "texts")
    timeout = 300

    def setup(self, name, n_texts):
        self.path = source_file("glove", suffix=".safetensors")
        self.texts = "\n".join(sentences(source("glove"))[:n_texts]).encode()

    def _run(self, line):
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty, "PYTHONUTF8": "1"}
            command = [sys.executable, "-c", SCRIPT.format(line), self.path]
            subprocess.run(command, input=self.texts, env=environment, check=True)

    def track_time_ratio_to_tfidf(self, name, n_texts):
        """The target is at most 2."""
        return best_time(lambda: self._run(ENCODERS[name])) / best_time(lambda: self._run(PEER))


ONE_OFF = """
import json, sys
{imports}
texts, labels, new = json.load(sys.stdin)
{work}
"""
BASELINE = """
from sklearn.feature_extraction.text import TfidfVectorizer as Tfidf
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
words = Tfidf(ngram_range=(1, 2), sublinear_tf=True)
characters = Tfidf(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
model = make_pipeline(make_union(words, characters), LinearSVC(C=0.3))
"""


class OneOffScript:
    """A whole script on many texts, in a new process with an empty cache of kernels."""

    timeout = 600

    def setup(self):
        texts, labels = intents()
        self.input = json.dumps([texts, labels.tolist(), mixed_texts(scaled(62_000))]).encode()

    def _time(self, imports, work):
        def run():
            with tempfile.TemporaryDirectory() as empty:
                command = [sys.executable, "-c", ONE_OFF.format(imports=imports, work=work)]
                environment = os.environ | {"NUMBA_CACHE_DIR": empty}
                subprocess.run(command, input=self.input, env=environment, check=True)

        return best_time(run, 2)

    def track_vectorizer_time_over_tfidf(self):
        """62,000 texts. The target is at most 1."""
        work = "encoder.fit_transform(new)"
        return self._time(ENCODERS["TextVectorizer"], work) / self._time(PEER, work)

    def track_pooler_time_over_count_vectorizer(self):
        """62,000 texts, and a native file of 100,000 words. The target is at most 1."""
        path = str(source_file("glove", suffix=".safetensors"))
        ours = f"from skmeta import WordPooler; encoder = WordPooler({path!r})"
        peer, work = PEER.replace("Tfidf", "Count"), "encoder.fit_transform(new)"
        return self._time(ours, work) / self._time(peer, work)

    def track_classifier_time_over_tfidf(self):
        """Fit on Banking77, and predict 50,000 other texts. The target is at most 1."""
        ours = "from skmeta import TextClassifier; model = TextClassifier()"
        work = "model.fit(texts, labels).predict(new[:50_000])"
        return self._time(ours, work) / self._time(BASELINE, work)
