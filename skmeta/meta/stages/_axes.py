"""Steps for any embedding that act along its principal axes."""

import numpy as np

from skmeta._utils.validation import check_integer, check_number, check_option
from skmeta.meta._base import rotate
from skmeta.meta.stages._base import ViewStage
from skmeta.meta.views import MultiView, principal_axes, sample_rows, sum_over_rows
from skmeta.neighbors import unit_rows

# Axes with less than this share of the largest variance hold only rounding error.
MIN_VARIANCE_SHARE = 1e-10


def _total_and_products(array: np.ndarray) -> list[np.ndarray]:
    array = array.astype(np.float64)
    return [array.sum(axis=0), array.T @ array]


def whitening_scales(variances: np.ndarray, strength: float) -> np.ndarray:
    """Return the factors that raise variances to the power ``1 - strength``, at an equal sum."""
    real = variances > MIN_VARIANCE_SHARE * variances.max()
    scales = np.zeros(len(variances))
    scales[real] = variances[real] ** (-strength / 2)
    return scales * np.sqrt(variances.sum() / (variances @ scales**2)) if real.any() else scales


class _PrincipalAxesStage(ViewStage):
    """Centre each view, and multiply it by a matrix made from its principal axes."""

    def _projection(self, variances: np.ndarray, axes: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _fit(self, views: MultiView) -> None:
        self.means_, self.variances_, self.projections_ = [], [], []
        for view in range(len(views.names)):
            rows = sample_rows(views, views.original[:, view])
            total, products = sum_over_rows(views, view, _total_and_products, rows)
            mean = total / len(rows)
            variances, axes = principal_axes(products / len(rows) - np.outer(mean, mean))
            self.means_.append(mean)
            self.variances_.append(variances)
            self.projections_.append(self._projection(variances, axes))

    def _output_widths(self, views: MultiView) -> tuple[int, ...]:
        return tuple(projection.shape[1] for projection in self.projections_)

    def _map_view(self, view: int, array: np.ndarray) -> np.ndarray:
        projected = rotate(array - self.means_[view], self.projections_[view])
        projected[~array.any(axis=1)] = 0
        return projected


class WidthReducer(_PrincipalAxesStage):
    """Keep each view's first principal components.

    The axes are learned from at most 50,000 frequent rows. A vector of zeros stays zero.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    n_components : int, default=300
        The width of the result. A narrower view keeps its width.

    Attributes
    ----------
    means_ : list of ndarray of shape (width,)
        What is subtracted from each view.
    variances_ : list of ndarray of shape (width,)
        The variance along each view's principal axes, largest first.
    projections_ : list of ndarray of shape (width, n_components)
        What each centred view is multiplied by.

    Examples
    --------
    >>> from skmeta import WidthReducer
    >>> WidthReducer(n_components=1).fit_transform([[3, 4], [-3, -4]])
    array([[ 5.],
           [-5.]], dtype=float32)
    """

    def __init__(self, n_components: int = 300) -> None:
        self.n_components = n_components

    def _projection(self, variances: np.ndarray, axes: np.ndarray) -> np.ndarray:
        check_integer("n_components", self.n_components)
        return axes[:, : self.n_components]


class TopComponentRemover(_PrincipalAxesStage):
    """Remove each view's mean and first principal components, which mostly tell frequency.

    The axes are learned from at most 50,000 frequent rows. A vector of zeros stays zero.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    n_removed_components : int, default=2
        The number of directions to remove. The width does not change.

    Attributes
    ----------
    means_ : list of ndarray of shape (width,)
        What is subtracted from each view.
    variances_ : list of ndarray of shape (width,)
        The variance along each view's principal axes, largest first.
    projections_ : list of ndarray of shape (width, width)
        What each centred view is multiplied by.

    Examples
    --------
    >>> from skmeta import TopComponentRemover
    >>> TopComponentRemover(1).fit_transform([[9, 1], [-9, 1], [0, -2]])
    array([[ 0.,  1.],
           [ 0.,  1.],
           [ 0., -2.]], dtype=float32)
    """

    def __init__(self, n_removed_components: int = 2) -> None:
        self.n_removed_components = n_removed_components

    def _projection(self, variances: np.ndarray, axes: np.ndarray) -> np.ndarray:
        check_integer("n_removed_components", self.n_removed_components, 0)
        if self.n_removed_components >= len(axes):
            raise ValueError(
                f"n_removed_components={self.n_removed_components} would leave nothing of a view "
                f"with n_features={len(axes)}. Remove fewer."
            )
        top = axes[:, : self.n_removed_components]
        return np.eye(len(axes)) - top @ top.T


class Whitener(_PrincipalAxesStage):
    """Even out the variance along each view's principal axes, in part or in full.

    The axes are learned from at most 50,000 frequent rows. A vector of zeros stays zero.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    strength : float, default=0.5
        Each axis is scaled by its variance to the power ``-strength / 2``: 0 only centres and
        rotates, and 1 whitens fully. The total variance does not change.
    n_components : int, default=None
        The most axes to keep. By default, all.
    renormalize : bool, default=True
        Whether to scale the rows to unit length afterwards.

    Attributes
    ----------
    means_ : list of ndarray of shape (width,)
        What is subtracted from each view.
    variances_ : list of ndarray of shape (width,)
        The variance along each view's principal axes, largest first.
    projections_ : list of ndarray of shape (width, n_components)
        What each centred view is multiplied by.

    Examples
    --------
    >>> from skmeta import Whitener
    >>> points = [[7, 0], [-7, 0], [0, 1], [0, -1]]
    >>> Whitener(strength=1, renormalize=False).fit_transform(points).max(axis=0)
    array([5., 5.], dtype=float32)
    """

    def __init__(
        self, *, strength: float = 0.5, n_components: int | None = None, renormalize: bool = True
    ) -> None:
        self.strength = strength
        self.n_components = n_components
        self.renormalize = renormalize

    def _projection(self, variances: np.ndarray, axes: np.ndarray) -> np.ndarray:
        check_number("strength", self.strength, 0, 1)
        check_integer("n_components", self.n_components, optional=True)
        check_option("renormalize", self.renormalize, (False, True))
        kept = slice(self.n_components)
        return axes[:, kept] * whitening_scales(variances[kept], self.strength)

    def _map_view(self, view: int, array: np.ndarray) -> np.ndarray:
        whitened = super()._map_view(view, array)
        return unit_rows(whitened) if self.renormalize else whitened
