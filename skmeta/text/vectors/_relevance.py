"""How much a vector counts in a supervised model: less, if training saw nothing like it."""

import numpy as np

from skmeta._utils.threads import row_blocks
from skmeta.formats import quantize

# The weight rises from the least to 1 as the best cosine to a training word crosses this range.
_LOW, _HIGH, _LEAST_WEIGHT = 0.35, 0.65, 0.1


def _codes(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes = quantize(vectors)[0].astype(np.float32)
    return codes, np.sqrt(np.maximum(np.einsum("ij,ij->i", codes, codes), 1))


class Relevance:
    """Weighs vectors by their best cosine to ``anchors``, the int8 vectors of training words.

    Products of small whole numbers are exact, so a weight does not depend on the batch.
    """

    def __init__(self, anchors: np.ndarray) -> None:
        self._anchors, self._lengths = _codes(anchors.astype(np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Return the weight of each vector."""
        if not len(self._anchors):
            return np.ones(len(vectors))
        codes, lengths = _codes(vectors)
        best = np.empty(len(codes), np.float32)
        for block in row_blocks(len(codes), 256):
            products = codes[block] @ self._anchors.T
            products /= self._lengths
            best[block] = products.max(axis=1)
        return np.interp(best / lengths, (_LOW, _HIGH), (_LEAST_WEIGHT, 1))
