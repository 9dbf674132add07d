"""Print the manual's figures on noisy texts, negation, frames, numbers and an encoder.

    python recipes/messy_results.py [noise] [signals] [negation] [frames] [valence] [encoder]

The last needs the transformers extra.
"""

import random
import sys
from functools import cache

import noise as kinds
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from skmeta import SentenceEncoder, TextClassifier, TextRegressor, TextVectorizer
from skmeta.datasets import fetch_sentence_benchmark

PLEASANT = """admiration amusement approval caring desire excitement gratitude joy love optimism
pride relief"""
UNPLEASANT = """anger annoyance disappointment disapproval disgust embarrassment fear grief
nervousness remorse sadness"""


def tfidf():
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


MODELS = {
    "TF-IDF": lambda: make_pipeline(tfidf(), LinearSVC(C=0.3, random_state=0)),
    "clean=False": lambda: TextClassifier(clean=False),
    "TextClassifier": TextClassifier,
}


@cache
def load(name):
    """Return training and test texts and labels. MR, which has no split, gives 2,000 to test."""
    if name != "MR":
        train, test = (fetch_sentence_benchmark(name, subset=part) for part in ("train", "test"))
        return train.data, train.target, test.data, test.target
    whole = fetch_sentence_benchmark(name)
    test, train = np.split(np.random.default_rng(0).permutation(len(whole)), [2000])
    return whole.data[train], whole.target[train], whole.data[test], whole.target[test]


def draw(name, n_labels, seed=0):
    texts, labels, new, truth = load(name)
    rows = np.random.default_rng(seed).permutation(len(texts))[:n_labels]
    return list(texts[rows]), labels[rows], list(new), truth


def spoil(texts, kind, seed=0):
    chance = random.Random(seed)
    return [kind(text, chance) for text in texts]


def show(name, values, digits=1):
    print(f"{name:40}", *(f"{value:10.{digits}f}" for value in values), flush=True)


def noise():
    print(" " * 40, *(f"{name:>10}" for name in ["clean", *(k.__name__ for k in kinds.KINDS)]))
    for task in "Banking77", "TREC", "MR":
        texts, labels, new, truth = draw(task, 2000)
        tests = [new, *(spoil(new, kind) for kind in kinds.KINDS)]
        for name, make in MODELS.items():
            model = make().fit(texts, labels)
            show(f"{task}, {name}", [100 * model.score(test, truth) for test in tests])
        trainings = [texts, *(spoil(texts, kind, 1) for kind in kinds.KINDS)]
        models = (TextClassifier().fit(training, labels) for training in trainings)
        scores = [100 * model.score(test, truth) for model, test in zip(models, tests, strict=True)]
        show(f"{task}, noise in training too", scores)


def signals():
    """The label is given by one of ten error codes, or by a link, in a text that says nothing."""
    texts, _, new, _ = draw("Banking77", 2000)
    tasks = {
        "code": (10, lambda text, label, chance: f"{text} E{40100 + 37 * label}"),
        "link": (2, lambda text, label, chance: kinds.links(text, chance) if label else text),
    }
    for task, (n_classes, write) in tasks.items():
        chance = random.Random(0)
        labels = [chance.randrange(n_classes) for _ in texts + new]
        X = [
            write(kinds.ids(t, chance), y, chance) for t, y in zip(texts + new, labels, strict=True)
        ]
        models = (make().fit(X[:2000], labels[:2000]) for make in MODELS.values())
        show(
            f"{task}: {', '.join(MODELS)}", [100 * m.score(X[2000:], labels[2000:]) for m in models]
        )


def negation():
    praise = [
        "good",
        "great",
        "funny",
        "interesting",
        "enjoyable",
        "original",
        "convincing",
        "entertaining",
    ]
    blame = ["bad", "boring", "dull", "terrible", "predictable", "disappointing", "awful", "stupid"]
    forms = ["The film is not {}", "This movie isn't very {}.", "It was never {}"]
    texts, labels, *_ = load("MR")
    for name, make in MODELS.items():
        model = make().fit(texts, labels)
        good = model.predict(["a wonderful, moving film"])[0]
        is_good = [
            model.predict([form.format(word) for form in forms for word in words]) == good
            for words in (praise, blame)
        ]
        show(f"{name}: not good, not bad", [100 * np.mean(~is_good[0]), 100 * np.mean(is_good[1])])


def frames():
    texts, labels, new, truth = load("Banking77")
    rng, y = np.random.default_rng(0), np.concatenate([labels, truth])
    names, codes = np.unique(y, return_inverse=True)
    guess = np.where(rng.random(len(y)) < 0.7, codes, rng.integers(len(names), size=len(y)))
    frame = pd.DataFrame({"text": [*texts, *new], "queue": pd.Categorical(guess)})
    frame["shuffled"], frame["number"] = rng.permutation(frame["text"]), rng.lognormal(size=len(y))
    pasted = frame["text"] + [f" queue{code}" for code in guess]
    inputs = {
        "text": frame["text"],
        "text with the category pasted in": pasted,
        "text and category": frame[["text", "queue"]],
        "text, shuffled text and random number": frame[["text", "shuffled", "number"]],
    }
    n = len(texts)
    for name, X in inputs.items():
        show(name, [100 * TextClassifier().fit(X[:n], labels).score(X[n:], truth)])
    show(
        "TF-IDF, pasted in",
        [100 * MODELS["TF-IDF"]().fit(pasted[:n], labels).score(pasted[n:], truth)],
    )


def valence():
    """A text's valence is the mean of its emotions', each of which is 1, 0 or -1."""
    texts, labels, new, truth = load("GoEmotions")
    names = fetch_sentence_benchmark("GoEmotions", subset="dev").target_names
    signs = np.isin(names, PLEASANT.split()) * 1.0 - np.isin(names, UNPLEASANT.split())
    y, y_new = (matrix @ signs / matrix.sum(axis=1) for matrix in (labels, truth))
    peers = {
        "TF-IDF": tfidf(),
        "vectors": TextVectorizer(),
        "both": make_union(tfidf(), TextVectorizer()),
    }
    for name, features in peers.items():
        search = GridSearchCV(
            Ridge(tol=1e-3), {"alpha": [1, 3, 10]}, cv=ShuffleSplit(1, random_state=0)
        )
        show(
            f"Ridge on {name}", [make_pipeline(features, search).fit(texts, y).score(new, y_new)], 3
        )
    show("TextRegressor", [TextRegressor().fit(texts, y).score(new, y_new)], 3)


def encoder():
    # Its clones remember the texts that they have encoded.
    network = SentenceEncoder("sentence-transformers/all-mpnet-base-v2")
    for task in "Banking77", "MR":
        draws = [draw(task, 500, seed) for seed in range(3)]
        for name, block in {"without": None, "with the encoder": network}.items():
            scores = []
            for texts, labels, new, truth in draws:
                model = TextClassifier(encoder=block).fit(texts, labels)
                chances = model.predict_proba(new)
                scores.append([100 * model.score(new, truth), 100 * chances.max(axis=1).mean()])
            show(f"{task}, {name}: accuracy, confidence", np.mean(scores, axis=0))


if __name__ == "__main__":
    tables = {t.__name__: t for t in (noise, signals, negation, frames, valence, encoder)}
    for name in sys.argv[1:] or tables:
        tables[name]()
