"""Locally linear meta-embeddings (Bollegala, Hayashi and Kawarabayashi, 2018)."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from skmeta._utils.threads import serial_blas
from skmeta._utils.validation import check_integer, check_number
from skmeta.meta.combiners._base import BaseCombiner
from skmeta.meta.stages import check_linked
from skmeta.meta.views import (
    MultiView,
    ViewWeights,
    compute_view,
    compute_views,
    jobs_of,
    sample_rows,
)
from skmeta.neighbors import NeighborIndex, build_index, unit_rows

# A row whose views all have at least this cosine with one landmark's is that landmark.
_SAME_COSINE = 1 - 1e-6
# Shares that cancel to less than this part of their size cannot be scaled to sum to 1.
_MIN_TOTAL = 1e-3


def _choose_landmarks(views: MultiView, listed: np.ndarray, size: int) -> np.ndarray:
    """Return frequent rows that have every view, or as many views as fill the sample."""
    n_listed = listed.sum(axis=1)
    rows = np.zeros(0, np.intp)
    for count in range(listed.shape[1], 0, -1):
        if len(rows) < size:
            rows = np.union1d(rows, sample_rows(views, n_listed == count, size - len(rows)))
    return rows


class _Neighborhood(NamedTuple):
    """A row's unit vector in one view, and its nearest landmarks there."""

    view: int
    vector: np.ndarray
    landmarks: np.ndarray
    cosines: np.ndarray


class MetaLLE(BaseCombiner):
    """Find vectors that keep the way in which every view rebuilds a word from its neighbours.

    Each view rebuilds a word's unit vector from its own nearest neighbours, with one set of
    coefficients for all views that sums to 1. Each coefficient is multiplied by the number of
    views that list that neighbour, and they are scaled to sum to 1 again. With those as the rows
    of W, the result is the bottom eigenvectors of ``(I - W).T @ (I - W)``, less the smallest.

    That problem is solved for landmarks: frequent words that all views have. Any other word is
    rebuilt from landmarks in the views that it has, and gets that combination of their results.
    The views need no alignment.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    n_components : int, default=300
        The width of the result, which is at most one less than the number of landmarks.
    n_neighbors : int, default=50
        The neighbours in each view. A row's time grows with the cube of this.
    n_landmarks : int, default=3000
        The most landmarks. If fewer words have every view, those with the most views are added.
        The time of ``fit`` grows with the cube of this, and its memory with the square.
    regularization : float, default=1.0
        The penalty on the squared coefficients, for each view.
    weights : list or mapping of float, default=None
        How many times each view counts. A mapping takes names or positions, and other views
        weigh 1.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    landmarks_ : ndarray of shape (n_landmarks,)
        The fitted rows that are landmarks.
    embedding_ : ndarray of shape (n_landmarks, n_features_out)
        Their results: the eigenvectors, scaled so that the rows' mean squared length is 1.
    n_features_out_ : int
        The width of the result.

    References
    ----------
    Bollegala, Hayashi and Kawarabayashi (2018). Think globally, embed locally: locally linear
    meta-embedding of words.

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import MetaLLE, MultiView
    >>> points = np.random.default_rng(0).normal(size=(50, 7))
    >>> views = MultiView.from_arrays([points[:, :4], points[:, 2:]])
    >>> MetaLLE(3, n_neighbors=8).fit_transform(views).shape
    (50, 3)
    """

    def __init__(
        self,
        n_components: int = 300,
        *,
        n_neighbors: int = 50,
        n_landmarks: int = 3000,
        regularization: float = 1.0,
        weights: ViewWeights = None,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.n_landmarks = n_landmarks
        self.regularization = regularization
        self.weights = weights

    def learn(self, views: MultiView) -> None:
        check_integer("n_components", self.n_components)
        check_integer("n_neighbors", self.n_neighbors)
        check_integer("n_landmarks", self.n_landmarks, 2)
        check_number("regularization", self.regularization, ends="(]")
        used = np.flatnonzero(self.weights_).tolist()
        listed = views.original[:, used]
        check_linked(views, views.original, used)
        self.landmarks_ = _choose_landmarks(views, listed, self.n_landmarks)
        landmarks = views[self.landmarks_]
        self._indexes = {view: self._index(landmarks, view) for view in used}
        self.embedding_ = self._embed(landmarks)
        self.n_features_out_ = self.embedding_.shape[1]

    @staticmethod
    def _index(landmarks: MultiView, view: int) -> NeighborIndex:
        if (count := landmarks.present[:, view].sum()) < 2:
            raise ValueError(
                f"The view {landmarks.names[view]!r} has n_samples={count} among the landmarks, "
                "too few to have neighbours. Pass more rows, or raise n_landmarks."
            )
        unit = unit_rows(compute_view(landmarks, view))
        return build_index(unit, among=landmarks.present[:, view], n_jobs=jobs_of(landmarks))

    def _embed(self, landmarks: MultiView) -> np.ndarray:
        size = len(landmarks)
        residuals = np.eye(size, dtype=np.float32)
        with serial_blas():
            for row, found in enumerate(self._neighborhoods(landmarks, are_landmarks=True)):
                if found:
                    neighbors, shares = self._rebuild(found)
                    residuals[row, neighbors] -= shares
        residuals = sparse.csr_array(residuals, dtype=np.float64)
        cost = (residuals.T @ residuals).toarray(order="F")
        width = min(self.n_components, size - 1)
        vectors = linalg.eigh(cost, subset_by_index=[1, width], overwrite_a=True)[1]
        signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(width)])
        return np.ascontiguousarray(vectors * signs * np.sqrt(size / width), np.float32)

    def _neighborhoods(
        self, block: MultiView, *, are_landmarks: bool = False
    ) -> Iterator[list[_Neighborhood]]:
        """Yield those of each row, in the views in which it is not zero."""
        searches = []
        for view, array in zip(
            self._indexes, compute_views(block, list(self._indexes)), strict=True
        ):
            unit = unit_rows(array)
            found = self._indexes[view].search(unit, self.n_neighbors + are_landmarks)
            searches.append((view, unit, *found))
        for row in range(len(block)):
            neighborhoods = []
            for view, unit, cosines, landmarks in searches:
                if unit[row].any():
                    others = landmarks[row] != (row if are_landmarks else -1)
                    kept = np.flatnonzero(others)[: self.n_neighbors]
                    neighborhoods.append(
                        _Neighborhood(view, unit[row], landmarks[row, kept], cosines[row, kept])
                    )
            yield neighborhoods

    def _rebuild(self, neighborhoods: list[_Neighborhood]) -> tuple[np.ndarray, np.ndarray]:
        """Return one row's neighbours in all views, and its row of W."""
        neighbors = np.unique(np.concatenate([found.landmarks for found in neighborhoods]))
        weights = self.weights_[[found.view for found in neighborhoods]]
        gram = np.diag(np.full(len(neighbors), self.regularization * weights.sum()))
        along, listings = np.zeros((2, len(neighbors)))
        for weight, found in zip(weights, neighborhoods, strict=True):
            at = np.searchsorted(neighbors, found.landmarks)
            vectors = self._indexes[found.view].vectors[found.landmarks].astype(np.float64)
            gram[at[:, None], at] += weight * (vectors @ vectors.T)
            along[at] += weight * (vectors @ found.vector)
            listings[at] += weight
        # Least squares, and the Lagrange correction that brings its sum to 1.
        factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        sides = np.stack([along, np.ones_like(along)], axis=1)
        free, correction = linalg.cho_solve(factor, sides, check_finite=False).T
        coefficients = free + correction * (1 - free.sum()) / correction.sum()
        shares = coefficients * listings
        # Unless W's rows sum to 1, the bottom eigenvectors are not the smooth ones.
        if shares.sum() > _MIN_TOTAL * np.abs(shares).sum():
            return neighbors, shares / shares.sum()
        return neighbors, coefficients

    def combine(self, views: MultiView) -> np.ndarray:
        vectors = np.zeros((len(views), self.n_features_out_), np.float32)
        for row, neighborhoods in enumerate(self._neighborhoods(views)):
            if not neighborhoods:
                continue
            equal = [found.landmarks[found.cosines >= _SAME_COSINE] for found in neighborhoods]
            if all(map(len, equal)) and len(itself := reduce(np.intersect1d, equal)):
                vectors[row] = self.embedding_[itself[0]]
            else:
                neighbors, shares = self._rebuild(neighborhoods)
                vectors[row] = shares @ self.embedding_[neighbors]
        return vectors
