"""Print the manual's figures on other languages.

python recipes/language_results.py [transfer] [mixed] [finnish] [start]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from skmeta import TextClassifier, TextVectorizer
from skmeta.datasets import fetch_sentence_benchmark
from skmeta.evaluation import evaluate_sentences

OTHERS = ["arb", "zho", "fin", "deu", "rus", "swh", "tha"]
# Linux only. A child's getrusage would start from its parent's peak.
FIRST_PREDICTION = """
import json, sys, time, skmeta
skmeta.load_model(sys.argv[1]).predict([sys.argv[2]])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([time.process_time(), int(peak.split()[1]) / 1000]))
"""


def topics(language, subset):
    benchmark = fetch_sentence_benchmark(f"SIB-{language}", subset=subset)
    return benchmark.data, benchmark.target


def transfer():
    models = {
        "probe": make_pipeline(TextVectorizer("builtin:multi"), LogisticRegression(C=10)),
        "TextClassifier": TextClassifier("builtin:multi"),
    }
    print("Trained on English: mean,", *OTHERS)
    for name, model in models.items():
        model.fit(*topics("eng", "train"))
        scores = [100 * model.score(*topics(language, "test")) for language in OTHERS]
        print(name, *(f"{score:.1f}" for score in [np.mean(scores), *scores]))


def mixed():
    def mix(subset):
        (english, labels), (finnish, _) = topics("eng", subset), topics("fin", subset)
        is_finnish = np.random.default_rng(0).random(len(labels)) < 0.3
        return np.where(is_finnish, finnish, english), labels

    for embedding in "auto", "builtin:en":
        model = TextClassifier(embedding).fit(*mix("train"))
        scores = [model.score(*part) for part in (mix("test"), topics("fin", "test"))]
        print(
            f"30% Finnish, {embedding}: {scores[0]:.1%} on such a mix, {scores[1]:.1%} on Finnish"
        )


def finnish():
    for task in "Eduskunta", "TDT":
        train, test = (fetch_sentence_benchmark(task, subset=part) for part in ("train", "test"))
        predicted = TextClassifier().fit(train.data, train.target).predict(test.data)
        score = f1_score(test.target, predicted, average="macro")
        print(f"{task}, TextClassifier: {score:.1%}", flush=True)
    print(evaluate_sentences({"TextVectorizer": TextVectorizer("builtin:multi")}, suite="finnish"))


def start():
    with tempfile.TemporaryDirectory() as folder:
        for language in "eng", "fin":
            path, (texts, labels) = Path(folder, "model.safetensors"), topics(language, "train")
            TextClassifier().fit(texts, labels).save(path)
            command = [sys.executable, "-c", FIRST_PREDICTION, path, topics(language, "test")[0][0]]
            seconds, peak = min(json.loads(subprocess.check_output(command)) for _ in range(3))
            size = path.stat().st_size / 1e6
            print(f"{language}: {seconds:.2f} s of CPU, {peak:.0f} MB; the file has {size:.1f} MB")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (transfer, mixed, finnish, start)}
    for name in sys.argv[1:] or tables:
        tables[name]()
