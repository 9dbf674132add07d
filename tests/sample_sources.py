"""Small sources that describe the same words, as real ones do."""

import numpy as np

from skmeta import Embedding


def make_sources(widths=(6, 12, 9), n_words=400, share=0.7, noise=0.5, seed=0):
    """Return noisy linear images of one hidden table, each with some of its words."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(n_words, 16))
    sources = {}
    for name, width in zip("abcdefgh", widths, strict=False):
        vectors = (
            hidden @ rng.normal(size=(16, width)) / 4
            + noise * rng.normal(size=(n_words, width))
            + 0.3
        )
        rows = np.flatnonzero(rng.random(n_words) < share)
        sources[name] = Embedding([f"w{row}" for row in rows], vectors[rows])
    return sources


def cosines(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit @ unit.T
