"""Generated sources with clusters and a spectrum like real vectors'."""

import numpy as np

from skmeta.neighbors import unit_rows

WIDTH = 300
BLOCK = 50_000


class World:
    """Hidden meanings in broad topics and narrow clusters, of which each source sees an image.

    Variance falls with the axis's rank to the power 0.6. The mix of topic, cluster and noise was
    set so that, among 50,000 words, neighbours' cosines and the share of the clusters that
    the approximate search must scan are near those of centred GloVe vectors.
    """

    def __init__(self, n_words):
        rng = np.random.default_rng(0)
        self.scales = (np.arange(1, WIDTH + 1) ** -0.3).astype(np.float32)
        topics = rng.standard_normal((300, WIDTH), np.float32)
        n_clusters = max(n_words // 100, 1)
        self.centres = 0.42 * topics[rng.integers(len(topics), size=n_clusters)]
        self.centres += 0.45 * rng.standard_normal((n_clusters, WIDTH), np.float32)

    def _hidden(self, block):
        rng = np.random.default_rng([1, block])
        # The power makes a few clusters large and most small.
        clusters = (rng.random(BLOCK) ** 1.5 * len(self.centres)).astype(int)
        spread = rng.uniform(0.15, 1.1, (BLOCK, 1)).astype(np.float32)
        return self.centres[clusters] + spread * rng.standard_normal((BLOCK, WIDTH), np.float32)

    def blocks(self, source, words):
        """Yield the vectors that source number ``source`` has for rising word numbers."""
        rng = np.random.default_rng([2, source])
        rotation = np.linalg.qr(rng.normal(size=(WIDTH, WIDTH)))[0].astype(np.float32)
        for block in np.unique(words // BLOCK):
            hidden = self._hidden(block)[words[words // BLOCK == block] % BLOCK]
            hidden += 0.4 * rng.standard_normal(hidden.shape, np.float32)
            yield unit_rows((hidden * self.scales) @ rotation)

    def vectors(self, words):
        return np.concatenate(list(self.blocks(0, words)))
