"""Inputs and timing that the benchmarks share.

With ``SKMETA_VECTORS`` and ``SKMETA_DATA`` set, benchmarks use real vectors and texts, and
generated ones otherwise. ``SKMETA_BENCH_SCALE`` shrinks every size, for a quick pass.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from skmeta import Embedding, load_embedding

SCALE = float(os.environ.get("SKMETA_BENCH_SCALE", "1"))
WORK = Path(os.environ.get("SKMETA_BENCH_DIR") or Path(tempfile.gettempdir()) / "skmeta-bench")


def scaled(size):
    return max(int(size * SCALE), 1)


def best_time(function, repeat=3):
    """Return the shortest wall time of a few calls, in seconds."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def source(name, n_words=100_000):
    """Return the first rows of the real ``"glove"`` or ``"fasttext"``, or a stand-in."""
    n_words = scaled(n_words)
    if folder := os.environ.get("SKMETA_VECTORS"):
        return load_embedding(Path(folder) / f"{name}.vec", max_words=n_words)
    rng = np.random.default_rng(len(name))
    words = [f"{name if row % 2 else 'word'}{row}" for row in range(n_words)]
    return Embedding(words, rng.normal(size=(n_words, 300)).round(4))


def source_file(name, n_words=100_000, suffix=".vec"):
    """Return a file that holds ``source(name, n_words)``, written once."""
    kind = "real" if os.environ.get("SKMETA_VECTORS") else "generated"
    path = WORK / f"{name}-{kind}-{scaled(n_words)}{suffix}"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        source(name, n_words).save(path)
    return path
