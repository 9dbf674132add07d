"""Bring every source to the same centre and scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skmeta.meta.stages._base import ViewStage
from skmeta.meta.views import MultiView, ViewKey, position_of, sum_over_rows
from skmeta.neighbors import unit_rows


class CenterNormalize(ViewStage):
    """Scale rows to unit length, subtract their mean, and scale them to unit length again.

    Each view is treated alone. A vector of zeros stays zero, and does not count in the mean.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    column_norm : bool, or view or list of views, default=False
        The views, by name or position, in which each dimension is first scaled to unit length,
        as GloVe's authors advise. True is all of them.

    Attributes
    ----------
    means_ : list of ndarray of shape (width,)
        The mean unit vector of each view.
    column_scales_ : list of ndarray of shape (width,) or None
        What each view's dimensions are multiplied by first.

    Examples
    --------
    >>> from skmeta import CenterNormalize
    >>> CenterNormalize().fit_transform([[2, 0], [0, 5]]).round(2)
    array([[ 0.71, -0.71],
           [-0.71,  0.71]], dtype=float32)
    """

    def __init__(self, *, column_norm: bool | ViewKey | Sequence[ViewKey] = False) -> None:
        self.column_norm = column_norm

    def _scaled_views(self, names: Sequence[str]) -> Sequence[int]:
        keys: Any = self.column_norm
        if isinstance(keys, bool | np.bool_):
            return range(len(names) if keys else 0)
        keys = keys if np.ndim(keys) else [keys]
        return [position_of(key, names, "column_norm") for key in keys]

    def _fit(self, views: MultiView) -> None:
        self.column_scales_: list[np.ndarray | None] = [None] * len(views.names)
        for view in self._scaled_views(views.names):
            (squares,) = sum_over_rows(
                views, view, lambda array: [np.square(array, dtype=float).sum(0)]
            )
            self.column_scales_[view] = (np.where(squares > 0, squares, 1) ** -0.5).astype(
                np.float32
            )
        self.means_ = [self._mean_of(views, view) for view in range(len(views.names))]

    def _mean_of(self, views: MultiView, view: int) -> np.ndarray:
        def total_and_count(array: np.ndarray) -> list[np.ndarray]:
            return [self._unit(view, array).sum(axis=0, dtype=float), array.any(axis=1).sum()]

        total, count = sum_over_rows(views, view, total_and_count)
        return (total / max(int(count), 1)).astype(np.float32)

    def _unit(self, view: int, array: np.ndarray) -> np.ndarray:
        scale = self.column_scales_[view]
        return unit_rows(array if scale is None else array * scale)

    def _map_view(self, view: int, array: np.ndarray) -> np.ndarray:
        centred = self._unit(view, array)
        centred -= self.means_[view]
        centred[~array.any(axis=1)] = 0
        return unit_rows(centred)
