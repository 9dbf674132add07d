"""Texts to dense features, pooled in the way that their table needs."""

import copy
import re
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from skmeta._utils.arrays import sorted_distinct
from skmeta._utils.estimators import all_or_nothing
from skmeta._utils.locks import cached_property
from skmeta._utils.strings import EMPTY
from skmeta._utils.threads import count_threads
from skmeta._utils.validation import check_integer
from skmeta.embedding import Embedding, WordVectors
from skmeta.meta import principal_axes, resolve_vectors
from skmeta.models._piece_sums import PieceSums
from skmeta.neighbors import unit_rows
from skmeta.text import (
    HoldsEmbedding,
    SIFPooler,
    TextTransformer,
    check_texts,
    warn_if_unknown_language,
)

_N_SAMPLED_WORDS = 10_000
# A network's piece counts half if it is this many times as frequent as the average one.
_HALVING_FREQUENCY = 4


def _typical_texts(vectors: WordVectors) -> list[list[str]]:
    """Return texts of random words that follow Zipf's law, to stand in for a training set."""
    n_words = min(len(vectors), _N_SAMPLED_WORDS)
    if not n_words:
        raise ValueError("The embedding lists no words. Use WordPooler for a table of n-grams.")
    # The legacy generator's numbers never change between versions of NumPy.
    shares = np.random.RandomState(0).random_sample((1000, 12))
    rows = (n_words + 1) ** shares - 1 if vectors.frequency_ordered else len(vectors) * shares
    return [vectors.words.take(text) for text in rows.astype(np.int64)]


class TextVectorizer(TextTransformer, HoldsEmbedding):
    """Turn texts into dense vectors of unit length: a stand-in for ``TfidfVectorizer``.

    The default table is inside the package, so nothing is downloaded. Nothing is learned from
    the texts: a text has the same features whatever else is in the training set, and they need
    no scaler.

    Parameters
    ----------
    embedding : str, path, Embedding, MetaEmbedding, Source or object, default="builtin:en"
        Anything that a pooler takes. A distilled or model2vec table is pooled by the plain mean
        of its pieces, a network's token table by their centred mean, and word vectors without
        their common direction. Frequent words weigh less, as do a network's frequent pieces if
        its tokenizer records their frequency.
    n_components : int, default=None
        The most features to return: a distilled table's first columns, or any other's principal
        axes. By default, the table's width.
    handle_missing : {"empty", "error"}, default="empty"
        Whether None or NaN is an empty text, whose features are zeros, or an error.
    n_jobs : int, default=None
        The number of threads. None is every core, or this process's share in a parallel search.

    Attributes
    ----------
    embedding_ : Embedding or the table of a MetaEmbedding
        The vectors in use. A pickle carries them, but only names a built-in table.

    Warns
    -----
    LowCoverageWarning
        In ``fit`` and in ``transform``, if the table does not seem to know the texts' language.

    See Also
    --------
    TextClassifier : These features beside TF-IDF, under a linear model.
    Distiller : Adapt the table to your own texts.

    Examples
    --------
    >>> from skmeta import TextVectorizer
    >>> texts = ["My card has not arrived", "Still waiting for my new card", "Great pasta recipe"]
    >>> features = TextVectorizer().fit_transform(texts)
    >>> bool(features[0] @ features[1] > 0.5 > features[0] @ features[2])
    True
    """

    _shared_params = ("embedding",)

    def __init__(
        self,
        embedding: Any = "builtin:en",
        *,
        n_components: int | None = None,
        handle_missing: str = "empty",
        n_jobs: int | None = None,
    ) -> None:
        self.embedding = embedding
        self.n_components = n_components
        self.handle_missing = handle_missing
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the table, and check that it knows the language of the texts.

        Parameters
        ----------
        X : iterable of str
            Texts or lists of tokens: a list, array, generator, Series or one-column frame.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted vectorizer.
        """
        texts = self._fit(X)
        warn_if_unknown_language(texts, self.embedding_)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Load the table, and return the features of the texts, reading them once.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.
        y : None
            Ignored.

        Returns
        -------
        features : ndarray of shape (n_texts, n_features_out), dtype float32
            As from ``transform``.
        """
        return self._encode(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """Return the features of each text.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.

        Returns
        -------
        features : ndarray of shape (n_texts, n_features_out), dtype float32
            Rows of unit length; zeros for a text of which the table knows nothing.
        """
        self._check_fitted()
        return self._encode(self._read(X))

    def tokenize(self, text: str) -> list[str]:
        """Return the words and pieces whose vectors make up a text's features.

        Parameters
        ----------
        text : str
            One text.

        Returns
        -------
        tokens : list of str
            In order, and as the table spells them.
        """
        self._check_fitted()
        if not isinstance(text, str):
            raise TypeError(f"tokenize takes one string; got a {type(text).__name__}.")
        if self._pooler is not None:
            tokens = self._pooler._tokenize([text], keep_punctuation=False)
            return next(iter(self._pooler._bags(tokens))).words
        return [token for token, _, _ in self._sums.pieces.with_spans(text)]

    def coverage(self, X: Any) -> float:
        """Return the share of the texts' words that have a row of their own.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.

        Returns
        -------
        share : float
            From 0 to 1. The other words are made from pieces, if the table has any.
        """
        self._check_fitted()
        n_words, n_whole, _ = self._count_words(self._read(X))
        return n_whole / max(n_words, 1)

    def _read(self, X: Any) -> list[str]:
        return check_texts(X, handle_missing=self.handle_missing, join_tokens=True)

    @all_or_nothing
    def _fit(self, X: Any) -> list[str]:
        check_integer("n_components", self.n_components, optional=True)
        count_threads(self.n_jobs)
        if not (texts := self._read(X)):
            raise ValueError("TextVectorizer needs at least one text to fit; got none.")
        vectors = resolve_vectors(self.embedding)
        width = min(self.n_components or vectors.width, vectors.width)
        pooler = center = axes = smoothing = None
        has_pieces = isinstance(vectors, Embedding) and vectors.has_pieces
        if not has_pieces:
            # Without an order of frequency, so large an a gives all words the same weight.
            pooler = SIFPooler(
                vectors,
                a=1e-3 if vectors.frequency_ordered else 1e9,
                n_removed_components=int(min(len(vectors), vectors.width) > 20),
                phrases=False,
                n_jobs=self.n_jobs,
            ).fit(_typical_texts(vectors))
        elif vectors.pooling != "mean":  # type: ignore[attr-defined]
            center = vectors._mean_vector().astype(np.float32)
            smoothing = _HALVING_FREQUENCY / len(vectors._vectors)  # type: ignore[attr-defined]
        if width < vectors.width and (pooler is not None or center is not None):
            sample = vectors.lookup([word for text in _typical_texts(vectors) for word in text])
            moments = np.cov(sample, rowvar=False)
            axes = np.ascontiguousarray(principal_axes(moments)[1][:, :width])
        self.__dict__.pop("_sums", None)
        self._pooler, self._center, self._axes, self._smoothing = pooler, center, axes, smoothing
        self._n_features_out, self.embedding_ = width, vectors
        return texts

    def _check_fitted(self) -> None:
        # check_is_fitted would take a third of the time that one text takes.
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextVectorizer is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return "embedding_" in vars(self)

    @cached_property
    def _sums(self) -> PieceSums:
        if self._pooler is not None:  # scikit-learn's diagram asks for every attribute
            raise AttributeError("A table of words has no pieces to sum.")
        table: Any = self.embedding_
        width = self._n_features_out if self._axes is None else table.width
        weights = None
        if self._smoothing is not None:
            frequencies = table._pieces.frequencies(len(table._vectors))
            weights = (self._smoothing / (self._smoothing + frequencies)).astype(np.float32)
        return PieceSums(table, self._center, weights, width)

    def _encode(self, texts: list[str]) -> np.ndarray:
        if self._pooler is not None:
            vectors = unit_rows(self._pooler._encode(list(texts)))
        else:
            vectors, _, _ = self._sums(texts, self.n_jobs)
        warn_if_unknown_language(texts, self.embedding_)
        return vectors if self._axes is None else unit_rows(np.float32(vectors @ self._axes))

    def _count_words(self, texts: list[str]) -> tuple[int, int, float]:
        """Return the number of words, of those with a row, and the bytes that a piece holds."""
        if self._pooler is None:
            return self._sums.pieces.count_words(texts)
        rows = self._pooler._tokenize(list(texts), keep_punctuation=False).rows
        return len(rows), int(np.count_nonzero(rows != EMPTY)), 0

    def _shares(self, text: str) -> tuple[list[tuple[int, int]], np.ndarray]:
        """Return stretches of a text, and for each a vector; these add up to its features."""
        if self._pooler is None:
            found = self._sums.pieces.with_spans(text)
            spans = [span for _, _, span in found]
            vectors = self._sums.terms(np.array([row for _, row, _ in found], np.intp))
        else:
            spans = [match.span() for match in re.finditer(r"\S+", text)]
            chunks: list[Any] = [text[start:stop] for start, stop in spans] or [""]
            bags = self._pooler._bags(self._pooler._tokenize(chunks, keep_punctuation=False))
            vectors = (self._pooler.pool(bags) * np.diff(bags.bounds)[:, None])[: len(spans)]
        shares = vectors.astype(np.float64) if self._axes is None else vectors @ self._axes
        return spans, shares / (np.linalg.norm(shares.sum(axis=0)) or 1)

    def _rows_in_use(self, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
        if self._pooler is not None:
            return self._pooler._rows_in_use(texts)
        rows, _ = self._sums.pieces.of_texts(self._read(texts))
        return sorted_distinct(rows).astype(np.int64), []

    def _keep_words(self, embedding: Embedding, rows: np.ndarray) -> None:
        self.__dict__.pop("_sums", None)
        self.embedding = self.embedding_ = embedding
        if self._pooler is not None:
            self._pooler = copy.copy(self._pooler)
            self._pooler._keep_words(embedding, rows)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_sums"}
