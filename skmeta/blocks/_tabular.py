"""A column of categories, and a column of numbers, as blocks."""

from itertools import count, repeat
from typing import Any

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Ragged
from skmeta.blocks._base import Block
from skmeta.blocks._columns import as_categories, as_numbers

_MAX_RAMPS, _ROWS_PER_RAMP = 16, 20


class CategoryBlock(Block):
    """A feature for each category of the training rows, and for a missing one. Others get none."""

    strength = 0.1

    def _values_of(self, X: Any) -> list[str]:
        return as_categories(X)

    def learn(self, values: list[str]) -> None:
        self.vocabulary_ = dict(zip(sorted(set(values)), count()))

    def features(self, values: list[str]) -> sparse.csr_matrix:
        columns = np.fromiter(map(self.vocabulary_.get, values, repeat(-1)), np.int32, len(values))
        rows = Ragged(columns, np.arange(len(values) + 1)).where(columns >= 0)
        shape = len(values), len(self.vocabulary_)
        return sparse.csr_matrix((np.ones(len(rows.values), np.float32), *rows), shape)

    def feature_names(self) -> list[str]:
        return list(self.vocabulary_)


class NumberBlock(Block):
    """A ramp from 0 to 1 between each two quantiles of a number, centred; and a mark for a gap.

    The ramps add up to any curve that is straight between the quantiles. None grows past the
    training values, so an outlier cannot outweigh a text.
    """

    strength = 0.1

    def _values_of(self, X: Any) -> np.ndarray:
        return as_numbers(X, "the column")

    def _ramps(self, values: np.ndarray) -> np.ndarray:
        lows, highs = self.knots_[:-1], self.knots_[1:]
        return (np.clip(values[:, None], lows, highs) - lows) / (highs - lows)

    def learn(self, values: np.ndarray) -> None:
        finite = values[np.isfinite(values)]
        n_ramps = np.clip(len(finite) // _ROWS_PER_RAMP, 2, _MAX_RAMPS)
        quantiles = np.quantile(finite, np.linspace(0, 1, n_ramps + 1)) if len(finite) else [0.0]
        self.knots_ = np.unique(quantiles)
        self.means_ = self._ramps(finite).sum(axis=0) / max(len(finite), 1)

    def features(self, values: np.ndarray) -> np.ndarray:
        ramps = (self._ramps(values) - self.means_) * 2 / np.sqrt(max(len(self.means_), 1))
        return np.column_stack([np.nan_to_num(ramps), np.isnan(values)]).astype(np.float32)

    def feature_names(self) -> list[str]:
        return [*(f"above {knot!r}" for knot in self.knots_[:-1].tolist()), "missing"]
