"""Measure TextClassifier and its peers on Banking77, and draw the README's picture.

    python recipes/accuracy_and_speed.py [--sample N] [--output FILE]

Each model is fitted on the training split. Its accuracy and its speed are then measured on the test
split, in one call on one thread, by CPU time. A quick model gets the best of three calls, and
before each of them skmeta forgets every word but those of the training texts. fastText's texts are
prepared for it beforehand, outside its time, and the transformer runs in bfloat16 or int8 where the
processor has them. No setting was tuned here.

It needs the plots and transformers extras, and fastText (pip install fasttext-numpy2).
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import fasttext
import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from skmeta import SentenceEncoder, TextClassifier, clear_cache, warm_up
from skmeta.datasets import fetch_sentence_benchmark

PICTURE = Path(__file__).parents[1] / "doc" / "accuracy_and_speed.svg"
OURS, WORDS = "skmeta's TextClassifier", "TF-IDF of words,\nlinear SVM"


def timed(predict, texts, prepare=lambda: None):
    """Return the predictions, and the texts a second."""
    seconds = []
    while len(seconds) < 3 and sum(seconds) < 3:
        prepare()
        with threadpool_limits(1):
            start = time.process_time()
            predictions = predict(texts)
            seconds.append(time.process_time() - start)
    return predictions, len(texts) / min(seconds)


def run_skmeta(texts, labels, new):
    model = TextClassifier(n_jobs=1).fit(texts, labels)

    def forget_new_texts():
        clear_cache()
        warm_up(model, texts)

    return timed(model.predict, new, forget_new_texts)


def run_words(texts, labels, new):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return timed(make_pipeline(words, LinearSVC(random_state=0)).fit(texts, labels).predict, new)


def run_words_and_characters(texts, labels, new):
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    model = make_pipeline(features, LinearSVC(C=0.3, random_state=0))
    return timed(model.fit(texts, labels).predict, new)


def run_fasttext(texts, labels, new):
    def spaced(text):
        return " ".join(re.findall(r"\w+|\S", text.lower()))

    rows = zip(texts, labels, strict=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(f"__label__{y} {spaced(x)}\n" for x, y in rows), encoding="utf-8")
        # Its defaults are far worse on so few texts. With fewer threads it may meet NaN.
        options = {"lr": 1.0, "epoch": 25, "wordNgrams": 2, "bucket": 200_000, "dim": 50}
        model = fasttext.train_supervised(str(path), thread=12, verbose=0, **options)
    (answers, _), speed = timed(model.predict, list(map(spaced, new)))
    return [answer[0].removeprefix("__label__") for answer in answers], speed


def run_minilm(texts, labels, new):
    network = SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model = make_pipeline(network, LinearSVC(random_state=0)).fit(texts, labels)

    def forget_new_texts():
        clear_cache()
        model.predict(texts[:1])  # loads the network again

    return timed(model.predict, new, forget_new_texts)


MODELS = {
    OURS: run_skmeta,
    WORDS: run_words,
    "TF-IDF of words and\ncharacters, linear SVM": run_words_and_characters,
    "fastText": run_fasttext,
    "all-MiniLM-L6-v2,\nlinear SVM": run_minilm,
}


def load(subset, n_texts):
    benchmark = fetch_sentence_benchmark("Banking77", subset=subset)
    rows = np.random.default_rng(0).permutation(len(benchmark))[:n_texts]
    return benchmark.data[rows].tolist(), benchmark.target[rows]


def draw(points, title, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
    for name, point in points.items():
        color, weight = ("#c2410c", "bold") if name == OURS else ("#475569", "normal")
        axes.scatter(*point, color=color)
        style = {"color": color, "weight": weight, "ha": "center", "textcoords": "offset points"}
        # This point lies between two others, whose names would run into its own.
        axes.annotate(name, point, (0, -24 if name == WORDS else 7), **style)
    axes.set(xscale="log", xlabel="New texts a second, on one core", ylabel="Accuracy (%)")
    axes.set_title(title, loc="left")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15, 0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=int, help="use only so many texts of each split")
    parser.add_argument("--output", default=PICTURE)
    arguments = parser.parse_args()
    (texts, labels), (new, truth) = (load(part, arguments.sample) for part in ("train", "test"))
    points = {}
    for name, run in MODELS.items():
        predictions, speed = run(texts, labels, new)
        accuracy = 100 * np.mean(np.asarray(predictions) == truth)
        points[name] = speed, accuracy
        print(
            f"{' '.join(name.split()):45}{accuracy:5.1f}%{speed:10,.0f} texts a second", flush=True
        )
    draw(points, f"Banking77: 77 classes, {len(texts):,} training texts", arguments.output)
