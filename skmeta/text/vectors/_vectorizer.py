"""Texts to dense features, pooled in the way that their table needs."""

from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from skmeta._utils.estimators import DerivesCachesMixin, all_or_nothing
from skmeta._utils.locks import cached_property
from skmeta._utils.threads import count_threads
from skmeta._utils.validation import check_integer, check_option
from skmeta.embedding import Embedding, WordVectors, storage_of
from skmeta.meta import principal_axes, resolve_vectors
from skmeta.neighbors import unit_rows
from skmeta.text._base import HoldsEmbedding, TextTransformer, with_embedding
from skmeta.text._input import check_texts
from skmeta.text._languages import warn_if_unknown_language
from skmeta.text.pooling import SIFPooler
from skmeta.text.reading import Reader, for_each_batch
from skmeta.text.vectors._mending import Mender, count_spelt_words
from skmeta.text.vectors._pooling import PiecePooling, Pooling, WordPooling
from skmeta.text.vectors._relevance import Relevance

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


class TextVectorizer(DerivesCachesMixin, TextTransformer, HoldsEmbedding):
    """Turn texts into dense vectors of unit length: a stand-in for ``TfidfVectorizer``.

    The default table is inside the package, so nothing is downloaded. Nothing is learned from
    the texts: a text has the same features whatever else is in the training set, and they need
    no scaler.

    Read more in :doc:`/text`.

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
    clean : bool, default=True
        Whether texts are cleaned first: spelling is normalised, typos are mended, and ids, links,
        markup and the like are dropped (see :ref:`cleaning`). Without it, a text goes to the table
        as it is, as in skmeta 0.2 and in the library that made the table.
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
    # What a supervised subclass learns: words that are never mended, and vectors that count fully.
    _training_words: Any = ()
    _anchors: np.ndarray | None = None
    _least_weight = 1.0

    def __init__(
        self,
        embedding: Any = "builtin:en",
        *,
        n_components: int | None = None,
        clean: bool = True,
        handle_missing: str = "empty",
        n_jobs: int | None = None,
    ) -> None:
        self.embedding = embedding
        self.n_components = n_components
        self.clean = clean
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
            In order, as the table spells them, and so without what cleaning dropped or mended.
        """
        self._check_fitted()
        if not isinstance(text, str):
            raise TypeError(f"tokenize takes one string; got a {type(text).__name__}.")
        return self._pooling.spell(self._reader.read([text]))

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
        n_words, n_whole = self._pooling.count_words(self._reader.read(self._read(X)).kept_texts())
        return n_whole / max(n_words, 1)

    def _read(self, X: Any) -> list[str]:
        return check_texts(X, handle_missing=self.handle_missing, join_tokens=True)

    def _fit(self, X: Any) -> list[str]:
        if not (texts := self._read(X)):
            raise ValueError("TextVectorizer needs at least one text to fit; got none.")
        self._load_table()
        return texts

    @all_or_nothing
    def _load_table(self) -> None:
        check_integer("n_components", self.n_components, optional=True)
        check_option("clean", self.clean, (True, False))
        count_threads(self.n_jobs)
        vectors: Any = resolve_vectors(self.embedding)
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
        elif vectors.pooling != "mean":
            center = storage_of(vectors).mean.astype(np.float32)
            smoothing = _HALVING_FREQUENCY / len(storage_of(vectors).rows)
        if width < vectors.width and (pooler is not None or center is not None):
            sample = vectors.lookup([word for text in _typical_texts(vectors) for word in text])
            moments = np.cov(sample, rowvar=False)
            axes = np.ascontiguousarray(principal_axes(moments)[1][:, :width])
        self._forget()
        self._cleans, self._n_spelt = bool(self.clean), count_spelt_words(vectors)
        self._pooler, self._center, self._axes, self._smoothing = pooler, center, axes, smoothing
        self._n_features_out, self.embedding_ = width, vectors

    def _check_fitted(self) -> None:
        # check_is_fitted would take a third of the time that one text takes.
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextVectorizer is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return "embedding_" in vars(self)

    @cached_property
    def _mender(self) -> Mender:
        return Mender(self.embedding_, self._n_spelt, self._training_words)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._cleans, self._mender.respell)

    @cached_property
    def _pooling(self) -> Pooling:
        table = self.embedding_
        common = (
            self._n_features_out if self._axes is None else table.width,
            None if self._anchors is None else Relevance(self._anchors, self._least_weight),
        )
        if self._pooler is not None:
            return WordPooling(self._pooler, *common)
        return PiecePooling(
            table, self._center, self._smoothing, self._cleans, self._n_spelt > 0, *common
        )

    def _encode(self, texts: list[str]) -> np.ndarray:
        reader, pooling = self._reader, self._pooling
        out = np.empty((len(texts), pooling.width), np.float32)

        def encode_batch(batch: slice) -> None:
            pooling.pool(reader.read(texts[batch], is_one_batch=True), out[batch])

        for_each_batch(encode_batch, texts, self.n_jobs, scale=4)
        warn_if_unknown_language(texts, self.embedding_)
        return out if self._axes is None else unit_rows(np.float32(out @ self._axes))

    def _rows_in_use(self, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
        return self._pooling.rows_in_use(self._reader.read(self._read(texts)))

    def _keep_words(self, embedding: Embedding, rows: np.ndarray) -> None:
        self._forget()
        self.embedding = self.embedding_ = embedding
        self._n_spelt = int(np.count_nonzero(rows < self._n_spelt))
        if self._pooler is not None:
            self._pooler = with_embedding(self._pooler, embedding, rows)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # skmeta 0.2 did not clean.
        super().__setstate__({"clean": False, "_cleans": False, "_n_spelt": 0} | state)
