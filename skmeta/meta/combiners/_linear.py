"""Combiners that are linear maps of the views set side by side."""

import numpy as np
from scipy.linalg import block_diag

from skmeta._utils.validation import check_integer, check_number
from skmeta.meta._base import rotate
from skmeta.meta.combiners._base import BaseCombiner
from skmeta.meta.stages import MIN_VARIANCE_SHARE, check_linked
from skmeta.meta.views import (
    MultiView,
    ViewWeights,
    map_blocks,
    principal_axes,
    sample_rows,
    sum_blocks,
)


def _project(block: MultiView, mean: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Centre the views side by side, and multiply them. A missing view counts as the mean."""
    joined = np.hstack(block.to_arrays(fill_value=0))
    # A row of zeros says nothing, and must not become the opposite of the mean.
    counted = block.present & joined.any(axis=1, keepdims=True)
    return rotate((joined - mean) * np.repeat(counted, block.widths, axis=1), projection)


def _mean_and_covariance(views: MultiView) -> tuple[np.ndarray, np.ndarray]:
    """Return each view's mean over a sample of rows, and the covariance of the centred rows."""

    def terms(rows: np.ndarray) -> list[np.ndarray]:
        block = views[rows]
        joined, present = (
            np.hstack(block.to_arrays(fill_value=0), dtype=float),
            block.present.astype(float),
        )
        return [joined.T @ joined, joined.T @ present, present.T @ present]

    rows = sample_rows(views)
    products, totals, counts = sum_blocks(map_blocks(views, terms, rows))
    view_of = np.repeat(np.arange(len(views.names)), views.widths)
    totals, counts = totals[:, view_of], counts[np.ix_(view_of, view_of)]
    mean = totals.diagonal() / np.maximum(counts.diagonal(), 1)
    shift = totals * mean
    return mean, (products - shift - shift.T + counts * np.outer(mean, mean)) / len(rows)


class MetaConcatenator(BaseCombiner):
    """Set the weighted views side by side, and optionally keep their principal components.

    A view that a row lacks is zeros, or its mean if components are taken. Those are learned from
    at most 50,000 frequent rows. A row of zeros stays zero.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    n_components : int, default=None
        The most principal components to keep. None keeps the concatenation as it is.
    weights : list or mapping of float, default=None
        What each view is multiplied by. A mapping takes names or positions, and other views
        weigh 1.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    mean_ : ndarray of shape (n_features_in,) or None
        What is subtracted from the views, if components are taken.
    projection_ : ndarray of shape (n_features_in, n_features_out) or None
        What they are then multiplied by, weights included.
    n_features_out_ : int
        The width of the result.

    Examples
    --------
    >>> from skmeta import MetaConcatenator, MultiView
    >>> views = MultiView.from_arrays({"wide": [[1, 1]], "narrow": [[5]]})
    >>> MetaConcatenator(weights={"wide": 3}).fit_transform(views)
    array([[3., 3., 5.]], dtype=float32)
    """

    def __init__(self, n_components: int | None = None, *, weights: ViewWeights = None) -> None:
        self.n_components = n_components
        self.weights = weights

    def learn(self, views: MultiView) -> None:
        check_integer("n_components", self.n_components, optional=True)
        self.mean_: np.ndarray | None = None
        self.projection_: np.ndarray | None = None
        self.n_features_out_ = views.shape[1]
        if self.n_components is not None:
            self.mean_, covariance = _mean_and_covariance(views)
            scales = np.repeat(self.weights_, views.widths)[:, None]
            axes = principal_axes(scales * covariance * scales.T)[1]
            self.projection_ = scales * axes[:, : self.n_components]
            self.n_features_out_ = self.projection_.shape[1]

    def combine(self, views: MultiView) -> np.ndarray:
        if self.mean_ is None or self.projection_ is None:
            scales = np.repeat(self.weights_, views.widths).astype(np.float32)
            return np.hstack(views.to_arrays(fill_value=0)) * scales
        return _project(views, self.mean_, self.projection_)


def _inverse_root(covariance: np.ndarray, regularization: float) -> np.ndarray:
    variances, axes = principal_axes(covariance)
    real = variances > MIN_VARIANCE_SHARE * variances.max()
    axes = axes[:, real]
    return axes / np.sqrt(variances[real] + regularization * variances.mean()) @ axes.T


class MetaGCCA(BaseCombiner):
    """Keep the directions in which the views agree most, by generalised CCA.

    With C the covariance of the views side by side, and D its regularised diagonal blocks, the
    directions are the first solutions of ``C v = λ D v``. With two views and no regularisation
    this is CCA, and ``λ - 1`` are the canonical correlations. The views need no alignment.

    It learns from at most 50,000 frequent rows. A view that a row lacks counts as its mean, and
    a row of zeros stays zero.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    n_components : int, default=300
        The most directions to keep.
    regularization : float, default=1.0
        What is added to the diagonal of each view's covariance, as a multiple of its mean
        variance. At 0 every view is whitened fully; large values approach PCA.
    weights : list or mapping of float, default=None
        How much the agreement with each view counts: its block of D is divided by this. A mapping
        takes names or positions, and other views weigh 1.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    mean_ : ndarray of shape (n_features_in,)
        What is subtracted from the views.
    projection_ : ndarray of shape (n_features_in, n_features_out)
        What they are then multiplied by.
    eigenvalues_ : ndarray of shape (n_features_out,)
        Each λ, which is the variance of that dimension, and at most the sum of the weights.
    n_features_out_ : int
        The width of the result.

    Examples
    --------
    >>> from skmeta import MetaGCCA, MultiView
    >>> views = MultiView.from_arrays([[[1, 9], [2, -9], [3, 9]], [[10], [20], [30]]])
    >>> MetaGCCA(1, regularization=0).fit_transform(views).round(2).ravel() + 0
    array([-1.73,  0.  ,  1.73], dtype=float32)
    """

    def __init__(
        self, n_components: int = 300, *, regularization: float = 1.0, weights: ViewWeights = None
    ) -> None:
        self.n_components = n_components
        self.regularization = regularization
        self.weights = weights

    def learn(self, views: MultiView) -> None:
        check_integer("n_components", self.n_components)
        check_number("regularization", self.regularization)
        check_linked(views, views.present, np.flatnonzero(self.weights_).tolist())
        self.mean_, covariance = _mean_and_covariance(views)
        ends = np.cumsum(views.widths)
        whitening = block_diag(
            *(
                np.sqrt(weight) * _inverse_root(covariance[own, own], self.regularization)
                for weight, own in zip(
                    self.weights_, map(slice, ends - views.widths, ends), strict=True
                )
            )
        )
        values, axes = principal_axes(whitening @ covariance @ whitening)
        self.eigenvalues_ = values[: self.n_components]
        self.projection_ = whitening @ axes[:, : self.n_components]
        self.n_features_out_ = len(self.eigenvalues_)

    def combine(self, views: MultiView) -> np.ndarray:
        return _project(views, self.mean_, self.projection_)
