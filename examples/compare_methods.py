"""
Compare the methods on the same sources
=======================================

Build a meta-embedding by each method, and score it on words and sentences; then do the same
with the token tables of small models from the Hub. This is the command behind
:doc:`/methods_compared`::

    python examples/compare_methods.py glove.vec fasttext.vec wordnet.vec minilm.vec --folder built

Each row's figures stay in ``--folder``, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from skmeta import Embedding, MetaEmbedding, SIFPooler, load_embedding
from skmeta.datasets import fetch_word_benchmark, fetch_word_frequencies
from skmeta.evaluation import evaluate_sentences, evaluate_words

LEADERS = ["recommended-2", "recommended-1", "average"]
METHODS = [*LEADERS, "concat", "svd", "gcca", "aaeme", "caeme", "daeme", "lle"]
CONTROLS = [
    "first source",
    "first source, same steps",
    "recommended-1 with noise",
    "average by ivf",
]
HUB_TABLES = [
    "hf:sentence-transformers/all-MiniLM-L6-v2",
    "hf:google-t5/t5-small",
    "hf:distilbert/distilgpt2",
]
HUB_ROWS = {f"{n} tables, {method}": (HUB_TABLES[:n], method) for n in (2, 3) for method in LEADERS}
ROWS = [*METHODS, *CONTROLS, *HUB_ROWS]

# %%
# Each build is one ``skmeta build`` on one thread. A small launcher reports its processor time and
# peak memory (on Linux), since a process inherits the peak of its parent.

LAUNCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "skmeta", *sys.argv[1:]], check=True, stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)
"""


def build(row, sources, path):
    """Write one row's table, and return what that cost."""
    method = row if row in METHODS else "recommended-1"
    if row.startswith("first source"):
        sources = sources[:1]
    elif row.endswith("noise"):
        words = load_embedding(sources[0]).words
        sources = [*sources, path.with_name("noise.safetensors")]
        Embedding(words, np.random.default_rng(0).normal(size=(len(words), 300))).save(sources[-1])
    command = ["build", *sources, "--method", method, "--n-jobs", "1", "-o", path]
    if row == "average by ivf":
        command += ["--method", "average", "--algorithm", "ivf"]
    elif row == "first source":
        command = ["convert", sources[0], path]
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER, *command])
    return dict(zip(["CPU s", "GB"], map(float, output.split()), strict=True))


# %%
# The recommended recipes were chosen on MEN-dev, RW, AP, BLESS and every other section of Google
# and SemEval, and on STS-B dev, CR and TREC. "Held out" is AVG over the other word benchmarks.


def other_half(name):
    benchmark = fetch_word_benchmark(name)
    sections = list(dict.fromkeys(benchmark.groups))[1::2]
    return replace(benchmark.take(np.isin(benchmark.groups, sections)), name=f"{name} half")


HELD_OUT = [
    ["Battig", "ESSLLI-1a", "ESSLLI-2c"],
    ["WS353", "WS353-S", "WS353-R", "MTurk-287", "MTurk-771", "RG65", "SimLex", "MEN-test"],
    ["Google half", "MSR", "SemEval half"],
]


def score(table):
    tasks = ["AVG", "MEN-test", other_half("Google"), other_half("SemEval")]
    scores = evaluate_words({"it": table}, tasks=tasks).scores["it"]
    scores["Held out"] = np.mean([np.mean([scores[task] for task in kind]) for kind in HELD_OUT])
    scores |= evaluate_sentences({"it": table}, tasks="CL").scores["it"]

    counts = fetch_word_frequencies("wikipedia")
    pooler = partial(SIFPooler, table, a=3e-4, word_frequencies=counts, case="lower")
    poolers = {
        f"{n} {unit}": pooler(n_removed_components=n, normalize=unit)
        for n in (5, 15, 25)
        for unit in ("word", "dimension")
    }
    on_dev = evaluate_sentences(poolers, tasks="STS-B-dev").scores
    best = max(poolers, key=lambda name: on_dev[name]["STS-B-dev"])
    scores |= evaluate_sentences({"it": poolers[best]}, tasks="STS-B").scores["it"]
    return scores | {"pooler": best}


def measure(row, sources, path):
    if row not in HUB_ROWS:
        cost = build(row, sources, path)
        table = load_embedding(path)
        return cost | score(table) | {"Width": table.width}
    # A built file has only the listed words. The estimator also makes others from their pieces.
    names, method = HUB_ROWS[row]
    meta = MetaEmbedding([load_embedding(name, lowercase=True) for name in names], method).fit()
    return score(meta) | {"Width": meta.n_features_out_}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare the methods on your sources.")
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--row", choices=ROWS, action="append")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)

    sources = [arguments.folder / f"source{at}.safetensors" for at in range(len(arguments.sources))]
    for original, native in zip(arguments.sources, sources, strict=True):
        if not native.exists():
            load_embedding(original, lowercase=True, max_words=200_000).save(native)

    columns = ["Width", "AVG", "C", "WS", "A", "Held out", "STS-B", "CL", "CPU s", "GB"]
    print(f"{'':25}" + "".join(f"{column:>9}" for column in columns))
    for row in arguments.row or ROWS:
        path, record = (arguments.folder / f"{row}{end}" for end in (".safetensors", ".json"))
        if not record.exists():
            record.write_text(json.dumps(measure(row, sources, path)))
        figures = json.loads(record.read_text())
        cells = "".join(f"{round(figures.get(column, np.nan), 1):9}" for column in columns)
        print(f"{row:25}{cells}  SIF: {figures['pooler']}", flush=True)
