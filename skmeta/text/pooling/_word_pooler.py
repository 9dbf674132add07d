"""The mean, minimum or maximum of a text's word vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skmeta._utils.validation import check_option
from skmeta.text.pooling._bags import Bags
from skmeta.text.pooling._pooler import BasePooler, Tokenizer
from skmeta.text.pooling._reduce import POOLINGS, pool
from skmeta.text.tokenize import Tokens


class WordPooler(BasePooler):
    """Represent a text by the mean, minimum or maximum of its word vectors.

    Punctuation marks count as words if they have vectors. A word without a vector is skipped,
    unless the embedding has character n-grams to make one from.

    Read more in :doc:`/text`.

    Parameters
    ----------
    embedding : Embedding, MetaEmbedding, Source, str, path or object
        The word vectors: a ``MetaEmbedding``, or anything that ``load_embedding`` reads.
    pooling : {"mean", "min", "max", "minmax"} or list of these, default="mean"
        How each dimension is reduced. Several results are concatenated; ``"minmax"`` stands
        for ``["min", "max"]``.
    case : {"fallback", "keep", "lower"}, default="fallback"
        Whether a word is looked up as written and else in lower case, only as written, or only
        in lower case.
    phrases : bool, default=True
        Whether the default tokenizer joins words that the embedding lists as one phrase, such
        as ``new_york``.
    tokenizer : callable or None, default=None
        A function from a text to its tokens. The default cuts a text into the longest words
        that the embedding lists.
    handle_missing : {"error", "empty"}, default="error"
        Whether None or NaN is an error or an empty text.
    n_jobs : int or None, default=None
        The number of threads. None is every core, or this process's share in a parallel search.

    Attributes
    ----------
    embedding_ : Embedding or the table of a MetaEmbedding
        The vectors in use. A pickle carries them.
    coverage_ : float
        The share of the words in the training texts that the embedding lists.

    See Also
    --------
    SIFPooler : A mean that gives frequent words less weight; better for comparing texts.

    Examples
    --------
    >>> from skmeta import Embedding, WordPooler
    >>> embedding = Embedding(["new_york", "is", "big"], [[3, 0], [0, 0], [0, 6]])
    >>> WordPooler(embedding).fit_transform(["New York is BIG!", "big", ""])
    array([[1., 2.],
           [0., 6.],
           [0., 0.]], dtype=float32)
    """

    _pools_empty_texts = True

    def __init__(
        self,
        embedding: Any,
        *,
        pooling: str | Sequence[str] = "mean",
        case: str = "fallback",
        phrases: bool = True,
        tokenizer: Tokenizer | None = None,
        handle_missing: str = "error",
        n_jobs: int | None = None,
    ) -> None:
        self.embedding = embedding
        self.pooling = pooling
        self.case = case
        self.phrases = phrases
        self.tokenizer = tokenizer
        self.handle_missing = handle_missing
        self.n_jobs = n_jobs

    def _poolings(self) -> list[str]:
        names: Any = self.pooling if isinstance(self.pooling, list | tuple) else [self.pooling]
        for name in names or [self.pooling]:
            check_option("pooling", name, (*POOLINGS, "minmax"))
        return [
            part for name in names for part in (("min", "max") if name == "minmax" else (name,))
        ]

    def _check_params(self) -> None:
        self._poolings()

    def _learn(self, tokens: Tokens) -> None:
        self._n_features_out = len(self._poolings()) * self.embedding_.width

    def pool(self, bags: Bags) -> np.ndarray:
        poolings, width = self._poolings(), self.embedding_.width
        vectors = np.empty((len(bags), len(poolings) * width), np.float32)
        for position, pooling in enumerate(poolings):
            pool(bags, pooling, vectors, position * width, self.n_jobs)
        return vectors
