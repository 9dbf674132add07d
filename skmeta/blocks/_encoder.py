"""Any transformer of texts, as a block."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import check_array
from sklearn.utils.extmath import row_norms

from skmeta.blocks._base import Block
from skmeta.text.reading import Reading


class EncoderBlock(Block):
    """An encoder's features, centred if they are dense, and scaled so that rows have length 1.

    The encoder gets each distinct text once, as it was written, and no labels.
    """

    strength = 0.8
    is_thread_safe = False

    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder

    def _encode(self, method: Any, reading: Reading) -> Any:
        place_of: dict[str, int] = {}
        places = [place_of.setdefault(text, len(place_of)) for text in reading.texts]
        rows = check_array(
            method(list(place_of)), "csr", dtype=np.float32, input_name="the encoder's output"
        )
        if rows.shape[0] != len(place_of):
            raise ValueError(
                f"The encoder must return a row for each of its {len(place_of)} texts; got the "
                f"shape {rows.shape}."
            )
        return rows[places]

    def _standardised(self, rows: Any) -> Any:
        if sparse.issparse(rows):
            return sparse.csr_matrix(rows) * np.float32(self.scale_)
        return (rows - self.center_) * np.float32(self.scale_)

    def learn_features(self, reading: Reading) -> Any:
        if not (hasattr(self.encoder, "fit") and hasattr(self.encoder, "transform")):
            raise TypeError(
                "encoder must be a transformer of texts, with fit and transform, such as "
                f"SentenceEncoder('all-mpnet-base-v2'); got {self.encoder!r:.60}."
            )
        encoder = self.encoder_ = clone(self.encoder, safe=False)
        fit_transform = getattr(encoder, "fit_transform", lambda X: encoder.fit(X).transform(X))
        rows = self._encode(fit_transform, reading)
        self.center_, self.scale_ = np.asarray(rows.mean(axis=0), np.float32).ravel(), 1.0
        spread = row_norms(self._standardised(rows), squared=True).mean()
        self.scale_ = float(spread**-0.5) if spread > 1e-12 else 1.0
        return self._standardised(rows)

    def learn(self, reading: Reading) -> None:
        self.learn_features(reading)

    def features(self, reading: Reading) -> Any:
        if not len(reading):
            return np.empty((0, len(self.center_)), np.float32)
        return self._standardised(self._encode(self.encoder_.transform, reading))

    def feature_names(self) -> list[str]:
        return [str(at) for at in range(len(self.center_))]
