"""Turn whatever an estimator was given as its embedding into word vectors."""

from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from skmeta.embedding import WordVectors
from skmeta.meta._embedding import MetaEmbedding
from skmeta.meta._table import MetaTable
from skmeta.sources import resolve_source


def merged_vectors(meta: MetaEmbedding) -> MetaTable:
    """Return the vectors of a fitted ``MetaEmbedding``, which are computed when they are read."""
    check_is_fitted(meta)
    return meta._table


def resolve_vectors(embedding: Any) -> WordVectors:
    """Return the vectors of a source or a ``MetaEmbedding``, and leave the argument as it is.

    As with any nested estimator, a clone is fitted, which the cache makes cheap. One wrapped in
    ``FrozenEstimator`` is used as it was fitted.
    """
    if isinstance(embedding, FrozenEstimator) and isinstance(embedding.estimator, MetaEmbedding):
        return merged_vectors(embedding.estimator)
    if isinstance(embedding, MetaEmbedding):
        return merged_vectors(clone(embedding).fit())
    return embedding if isinstance(embedding, MetaTable) else resolve_source(embedding)
