"""
Train, shrink, save and serve
=============================

A model on a meta-embedding holds all of its sources. ``compact`` replaces them by one finished
table, which a new process can load with no sources and no network.

The sample is model-written and model-labelled.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skmeta import MetaEmbedding, SIFPooler, Source, compact
from skmeta.datasets import load_topics

topics = load_topics()
X_train, X_test, y_train, y_test = train_test_split(
    topics.data, topics.target, stratify=topics.target, random_state=0
)
names = ["hf:sentence-transformers/all-MiniLM-L6-v2", "hf:google-t5/t5-small"]
meta = MetaEmbedding([Source(name, lowercase=True) for name in names])
model = make_pipeline(SIFPooler(meta), LinearSVC()).fit(X_train, y_train)

# %%
# Half precision costs next to nothing. A cut to the most frequent words and those of the training
# texts can cost much, if the telling words are rare ones: check it on held-out texts.

versions = {
    "as fitted": model,
    "10,000 words": compact(model, max_words=10_000, keep_texts=X_train, dtype="float16"),
    "all words": compact(model, dtype="float16"),
}
folder = tempfile.TemporaryDirectory()
for name, version in versions.items():
    path = Path(folder.name) / f"{name}.joblib"
    joblib.dump(version, path)
    accuracy = version.score(X_test, y_test)
    print(f"{name:12} {path.stat().st_size / 1e6:5.1f} MB, accuracy {accuracy:.2f}")

# %%
# The server needs the last file and skmeta. It reads a text from each line.

SERVER = """
import sys, joblib
model = joblib.load(sys.argv[1])
for line in sys.stdin:
    print(model.predict([line])[0])
"""
served = subprocess.run(
    [sys.executable, "-c", SERVER, path],
    input="The striker scored twice.\nInterest rates fell again.\n",
    env={**os.environ, "HF_HUB_OFFLINE": "1"},
    capture_output=True,
    text=True,
    check=True,
)
print(served.stdout)
folder.cleanup()
