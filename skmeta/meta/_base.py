"""The base of all steps of a meta-embedding's pipeline."""

import copy
import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skmeta.embedding import Embedding
from skmeta.meta.views import MultiView, compute_view, derive


def rotate(array: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return ``array @ matrix`` in float32, the same whichever rows are multiplied together.

    BLAS sums in an order that depends on the batch. In float32 that changes the last bits, which
    can flip a near tie between neighbours; float64's differences vanish in the rounding.
    """
    return (array.astype(np.float64) @ matrix).astype(np.float32)


class MetaStep(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer of a :class:`MultiView`, which takes a table or an array as one view.

    A subclass learns in ``_fit``, and ``_apply`` returns its lazy output.
    """

    def _fit(self, views: MultiView) -> None:
        raise NotImplementedError

    def _apply(self, views: MultiView) -> MultiView:
        raise NotImplementedError

    def _is_repeatable(self) -> bool:
        """Whether equal parameters and data give an equal fit, which may then be shared."""
        return isinstance(self.get_params(deep=False).get("random_state", 0), int | np.integer)

    def _as_views(self, X: Any, *, reset: bool) -> MultiView:
        if isinstance(X, Embedding):
            X = MultiView.from_embeddings([X])
        if isinstance(X, MultiView):
            if reset:
                self.__dict__.pop("feature_names_in_", None)
                self.n_features_in_ = X.shape[1]
            return X
        if isinstance(X, BaseEstimator | str | os.PathLike):
            mend = "X.fit().to_embedding()" if hasattr(X, "to_embedding") else "load_embedding(X)"
            raise TypeError(
                f"{type(self).__name__} takes finished vectors; got {type(X).__name__}. "
                f"Pass {mend}."
            )
        items = list(X.values()) if isinstance(X, dict) else X
        if isinstance(items, list | tuple) and items:
            first = items[0]
            if isinstance(first, Embedding) or getattr(first, "ndim", 1) == 2:
                raise TypeError(
                    f"{type(self).__name__} takes several views as a MultiView. Pass "
                    "MultiView.from_embeddings(sources) or MultiView.from_arrays(arrays)."
                )
        return MultiView.from_arrays([validate_data(self, X, reset=reset, dtype=np.float32)])

    def _transform_views(self, X: Any) -> MultiView:
        check_is_fitted(self, "widths_out_")
        views = self._as_views(X, reset=False)
        reordered = views.names != self.names_in_ and set(views.names) == set(self.names_in_)
        if views.widths != self.widths_in_ or reordered:
            raise ValueError(
                f"{type(self).__name__} was fitted on the views {self.names_in_} of widths "
                f"{self.widths_in_}; got {views.names} of widths {views.widths}. Pass the same "
                "views in the same order."
            )
        # The result is lazy, so it must not notice if this estimator is fitted again.
        return copy.copy(self)._apply(views)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the given rows.

        Parameters
        ----------
        X : MultiView, Embedding or array-like of shape (n_rows, width)
            The views. A table or an array is one view.
        y : None
            Ignored.

        Returns
        -------
        self : object
            This estimator.
        """
        self.__dict__.pop("widths_out_", None)
        views = self._as_views(X, reset=True)
        for name, count in zip(views.names, views.original.sum(axis=0), strict=True):
            if not count:
                raise ValueError(
                    f"No row has the view {name!r}, so there is nothing to learn. Drop that view."
                )
        self.names_in_, self.widths_in_ = views.names, views.widths
        self._fit(views)
        self.widths_out_ = self._apply(views[:0]).widths
        return self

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
        return compute_view(self._transform_views(X))

    @property
    def _n_features_out(self) -> int:
        return sum(self.widths_out_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "widths_out_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def merged_view(views: MultiView, width: int, combine: Any) -> MultiView:
    """Return the single lazy view whose rows are ``combine(views[rows])``."""
    return derive(
        views,
        partial(_read_merged, views, combine),
        names=("meta",),
        languages=None,
        widths=(width,),
        present=views.present.any(axis=1, keepdims=True),
        original=views.original.any(axis=1, keepdims=True),
    )


def _read_merged(
    source: MultiView, combine: Any, rows: np.ndarray, views: Sequence[int]
) -> list[np.ndarray]:
    block = source[rows]
    vectors = np.asarray(combine(block), np.float32)
    vectors[~block.present.any(axis=1)] = 0
    return [vectors]
