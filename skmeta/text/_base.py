"""What every transformer of texts has in common."""

import copy
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from skmeta._utils.estimators import KeepsIndexMixin, SharesDataMixin
from skmeta.embedding import Embedding

Holder = TypeVar("Holder", bound="HoldsEmbedding")


class TextTransformer(
    SharesDataMixin,
    KeepsIndexMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    BaseEstimator,
):
    """A transformer from texts to a float32 array, with feature names and ``set_output``.

    A subclass defines ``fit`` and ``transform``, and has ``_n_features_out`` once fitted.
    """

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit on texts, and return their vectors.

        Parameters
        ----------
        X : iterable of texts
            The texts, as for ``fit``. A generator is read once.
        y : None
            Ignored.

        Returns
        -------
        vectors : ndarray of shape (n_texts, n_features_out), dtype float32
            One row for each text.
        """
        if isinstance(X, Iterator):
            X = list(X)
        return self.fit(X, y).transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


class HoldsEmbedding:
    """An estimator that fits ``embedding`` into ``embedding_``, which ``compact`` may replace.

    A subclass defines the two hooks. One that holds another such estimator reaches that one's
    hooks through ``rows_in_use`` and ``with_embedding``.
    """

    embedding: Any

    def _rows_in_use(self, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
        """Return the rows that the texts use, and the unlisted words that they have composed."""
        raise NotImplementedError

    def _keep_words(self, embedding: Embedding, rows: np.ndarray) -> None:
        """Adopt a table of the given rows of ``embedding_``, and then of words that it lacks.

        It is called on a shallow copy, so it replaces attributes and changes none in place.
        """
        raise NotImplementedError


def rows_in_use(holder: HoldsEmbedding, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
    """Return the rows that a fitted estimator reads for the texts, and the words it composes."""
    return holder._rows_in_use(texts)


def with_embedding(holder: Holder, embedding: Embedding, rows: np.ndarray) -> Holder:
    """Return a shallow copy whose table has the given rows of the old one, and then new words."""
    changed = copy.copy(holder)
    changed._keep_words(embedding, rows)
    return changed
