"""The public base of the steps that merge views."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skmeta.meta._base import MetaStep, merged_view
from skmeta.meta.views import MultiView, ViewWeights, index_of, view_weights


# set_output wraps the inherited transform, so this one stays bare and sees the finished frame.
class BaseCombiner(MetaStep, ABC, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """The base of a step that merges the views of each row into one vector.

    A subclass defines :meth:`combine`, and :meth:`learn` if it has something to learn. It then
    takes ``MetaEmbedding``'s ``weights``, computes only the rows that are asked for, and works
    in a grid search and with :func:`compact`. One with an ``__init__`` of its own keeps
    ``weights`` among its parameters, if it wants them.

    Read more in :doc:`/extending`.

    Parameters
    ----------
    weights : list or mapping of float, default=None
        The weight of each view. A mapping takes names or positions, and other views weigh 1.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    n_features_out_ : int
        The width of the result.

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import BaseCombiner, MultiView
    >>> class Largest(BaseCombiner):
    ...     def combine(self, views):
    ...         return np.nanmax(self.weights_[:, None, None] * views.to_arrays(), axis=0)
    >>> views = MultiView.from_arrays([[[1, 5], [-2, -3]], [[2, 2], [np.nan, np.nan]]])
    >>> Largest(weights=[1, 2]).fit_transform(views)
    array([[ 4.,  5.],
           [-2., -3.]], dtype=float32)
    """

    def __init__(self, *, weights: ViewWeights = None) -> None:
        self.weights = weights

    def learn(self, views: MultiView) -> None:
        """Set the fitted attributes that :meth:`combine` needs. By default there are none.

        Parameters
        ----------
        views : MultiView
            All rows, not yet computed. They may be millions, so use ``views.sample()``.
        """

    @abstractmethod
    def combine(self, views: MultiView) -> ArrayLike:
        """Return one vector for each row. Several threads may call this at once.

        Parameters
        ----------
        views : MultiView
            A block of rows, each with at least one view; ``views.present`` tells which.

        Returns
        -------
        vectors : array-like of shape (n_rows, n_features_out)
            Finite numbers. A row must not depend on the other rows of its block.
        """

    def transform(self, X: Any) -> Any:
        """Compute one vector for each row.

        Parameters
        ----------
        X : MultiView, Embedding or array-like of shape (n_rows, width)
            The same views as in ``fit``, of any rows.

        Returns
        -------
        vectors : ndarray of shape (n_rows, n_features_out)
            In float32. A row that has no view is zero.
        """
        vectors = super().transform(X)
        if isinstance(X, MultiView) and index_of(X) is not None and hasattr(vectors, "iloc"):
            vectors.index = index_of(X)
        return vectors

    def _fit(self, views: MultiView) -> None:
        self.weights_ = view_weights(getattr(self, "weights", None), views.names)
        self.learn(views)
        self.n_features_out_ = self._checked(views.sample(2)).shape[1]

    def _checked(self, views: MultiView) -> np.ndarray:
        vectors = np.asarray(self.combine(views), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(views):
            raise ValueError(
                f"{type(self).__name__}.combine must return one row for each of its {len(views)} "
                f"rows; got the shape {vectors.shape}."
            )
        if not np.isfinite(vectors).all():
            raise ValueError(
                f"{type(self).__name__}.combine returned NaN or infinity. A missing view is NaN "
                "in views.to_arrays(): skip it by views.present, or pass fill_value=0."
            )
        return vectors

    def _combine(self, block: MultiView) -> np.ndarray:
        has_view = block.present.any(axis=1)
        if len(block) and has_view.all():
            return self._checked(block)
        vectors = np.zeros((len(block), self.n_features_out_), np.float32)
        if has_view.any():
            vectors[has_view] = self._checked(block[has_view])
        return vectors

    def _apply(self, views: MultiView) -> MultiView:
        return merged_view(views, self.n_features_out_, self._combine)
