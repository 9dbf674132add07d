import numpy as np
import pytest

from skmeta import Embedding
from skmeta.datasets import Benchmark, _folder


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch):
    monkeypatch.setattr(_folder, "download", lambda url, *_, **__: pytest.fail(f"Fetched {url}"))


@pytest.fixture(scope="session")
def truth():
    return Embedding(
        [f"w{row}" for row in range(300)], np.random.default_rng(0).normal(size=(300, 8))
    )


@pytest.fixture(scope="session")
def noisy(truth):
    def noisy(scale, seed=1, rows=slice(None)):
        noise = np.random.default_rng(seed).normal(scale=scale, size=truth.vectors.shape)
        return Embedding(truth.words[rows], (truth.vectors + noise)[rows])

    return noisy


@pytest.fixture(scope="session")
def ratings(truth):
    """Pairs of words, rated by their cosine in ``truth``."""
    pairs = np.random.default_rng(2).permutation(300).reshape(-1, 2)
    u, v = truth.vectors[pairs.T]
    cosines = (u * v).sum(axis=1) / np.linalg.norm(u, axis=1) / np.linalg.norm(v, axis=1)
    return Benchmark("ratings", "similarity", np.array(list(truth.words), object)[pairs], cosines)
