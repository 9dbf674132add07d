"""Texts to labels, with nothing to choose."""

import copy
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import Tags

from skmeta._utils.estimators import SharesDataMixin
from skmeta.embedding import Embedding
from skmeta.linear import CalibratedSVM, Features, read_weights
from skmeta.models._explanation import Explanation, regroup
from skmeta.models._ngrams import CharacterTfidf, WordTfidf, split_words, word_spans
from skmeta.models._vectorizer import TextVectorizer
from skmeta.text import HoldsEmbedding, check_texts

# Each block of n-grams has at most so many features, and so many coefficients.
_MAX_FEATURES, _MAX_COEFFICIENTS = 500_000, 2**26
_MIN_BATCH = 8


def _of_last_step(name: str) -> property:
    return property(lambda self: getattr(self._linear, name))


class TextClassifier(SharesDataMixin, ClassifierMixin, BaseEstimator, HoldsEmbedding):
    """Classify texts by their vectors, their words and their characters, with nothing to choose.

    A linear support vector machine reads the features of :class:`TextVectorizer` beside TF-IDF
    of words, pairs of words and runs of characters. Cross-validation inside ``fit`` chooses the
    regularisation and the weight of each of these blocks, and calibrates the probabilities.

    Parameters
    ----------
    embedding : str, path, Embedding, MetaEmbedding, Source or object, default="builtin:en"
        Anything that :class:`TextVectorizer` takes. For languages other than English, pass
        ``"hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"``.
    C : float or "auto", default="auto"
        The inverse strength of regularisation, as in ``LinearSVC`` on rows of unit length.
    class_weight : dict, "balanced" or None, default=None
        The weight of each class; "balanced" gives all classes the same total. Probabilities are
        then those of data that is weighted so. In multi-label work, a weight is that of the
        label's presence, against 1 for its absence.
    handle_missing : {"empty", "error"}, default="empty"
        Whether a text that is None or NaN is an empty one, or an error.
    n_jobs : int, default=None
        The number of threads. None is every core, or this process's share in a parallel search.
    random_state : int, RandomState or None, default=None
        Decides the folds and the order of the solver's steps. None is a fixed seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. For a matrix of labels, the names or numbers of its columns.
    pipeline_ : Pipeline
        The fitted model. Its step "features" is a ``FeatureUnion`` of "vectors", "words" and
        "characters", and its step "linear" holds the coefficients.
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The weight of each of ``pipeline_[:-1].get_feature_names_out()`` in the scores.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
        The scores of an empty text.
    C_ : float
        The ``C`` in use.
    block_weights_ : ndarray of shape (3,)
        The weights chosen for vectors, words and characters. ``coef_`` includes them.
    thresholds_ : ndarray of shape (n_classes,)
        In multi-label work, the probability above which each label is given, tuned for its F1.
    embedding_ : Embedding or the table of a MetaEmbedding
        The vectors in use. A pickle carries them, but only names a built-in table.

    Warns
    -----
    LowCoverageWarning
        In fitting and in predicting, if the table does not seem to know the texts' language.

    See Also
    --------
    TextVectorizer : The vectors alone, for any other model.
    Distiller : Adapt the table to your own texts.

    Examples
    --------
    >>> from skmeta import TextClassifier
    >>> texts = ["My card has not arrived", "Where is my card?", "Refund me", "My money back!"]
    >>> labels = ["card", "card", "refund", "refund"]
    >>> model = TextClassifier().fit(texts, labels)
    >>> model.predict(["Please reimburse"]).tolist()
    ['refund']
    >>> max(model.explain("Please reimburse"), key=lambda pair: pair[1])[0]
    'reimburse'
    """

    _shared_params = ("embedding",)

    classes_ = _of_last_step("classes_")
    coef_ = _of_last_step("coef_")
    intercept_ = _of_last_step("intercept_")
    C_ = _of_last_step("C_")
    block_weights_ = _of_last_step("block_weights_")
    thresholds_ = _of_last_step("thresholds_")

    def __init__(
        self,
        embedding: Any = "builtin:en",
        *,
        C: float | str = "auto",
        class_weight: Any = None,
        handle_missing: str = "empty",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.embedding = embedding
        self.C = C
        self.class_weight = class_weight
        self.handle_missing = handle_missing
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled texts.

        Parameters
        ----------
        X : iterable of str
            Texts or lists of tokens: a list, array, generator, Series or one-column frame.
        y : array-like of shape (n_texts,) or (n_texts, n_classes)
            A label for each text. For several labels a text, a matrix or frame of 0 and 1, or a
            list or set of labels for each.
        sample_weight : array-like of shape (n_texts,), default=None
            The weight of each text. Those of weight 0 are left out.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        texts, labels = self._read(X), CalibratedSVM().read_targets(y)
        if len(texts) != len(labels.matrix):
            raise ValueError(f"Got {len(texts)} texts and {len(labels.matrix)} labels.")
        weights = read_weights(sample_weight, len(texts))
        if not (is_used := weights > 0).all():
            texts, weights = list(compress(texts, is_used)), weights[is_used]
            labels = labels[is_used]
        seen = labels.classes[labels.matrix.any(axis=0)].tolist()
        if len(seen) < (2 if labels.form == "single" else 1):
            raise ValueError(
                f"TextClassifier needs texts of at least two classes; got only {seen}."
            )
        max_features = min(_MAX_FEATURES, _MAX_COEFFICIENTS // len(labels.classes))
        vectors = TextVectorizer(
            self.embedding, handle_missing=self.handle_missing, n_jobs=self.n_jobs
        )
        parts = [
            ("vectors", clone(vectors).set_output(transform="default")),
            ("words", WordTfidf(max_features).set_output(transform="default")),
            ("characters", CharacterTfidf(max_features).set_output(transform="default")),
        ]
        linear = CalibratedSVM(
            C=self.C,
            class_weight=self.class_weight,
            n_jobs=self.n_jobs,
            random_state=self.random_state,
        )
        # The blocks stay apart: as one sparse matrix they would take several times the memory.
        strengths = zip(parts, (0.4, 0.6, 0.3), strict=True)
        blocks = [Features(part.fit_transform(texts), usual) for (_, part), usual in strengths]
        linear.fit_blocks(blocks, labels, weights)
        self.pipeline_ = Pipeline([("features", FeatureUnion(parts)), ("linear", linear)])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the scores, of which the probabilities are the softmax or the sigmoid.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.

        Returns
        -------
        scores : ndarray of shape (n_texts, n_classes), or (n_texts,) for two classes
            With two classes, the log-odds of the second.
        """
        (vectorizer, weights), *ngrams = self._blocks()
        texts = self._read(X)
        products = vectorizer._encode(texts) @ weights
        if len(texts) >= _MIN_BATCH:
            products += sum(part.transform(texts) @ weights for part, weights in ngrams)
        else:
            for product, words in zip(products, map(split_words, texts), strict=True):
                product += sum(part._product(words, weights) for part, weights in ngrams)
        return self._linear.outputs(products)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the calibrated probability of each class.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.

        Returns
        -------
        probabilities : ndarray of shape (n_texts, n_classes)
            In the order of ``classes_``. Rows add up to 1, except in multi-label work.
        """
        return self._linear.probabilities(self.decision_function(X))

    def predict(self, X: Any) -> Any:
        """Return the likeliest class or, in multi-label work, the labels above their thresholds.

        If every training text had a label, a text that reaches no threshold gets the nearest.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.

        Returns
        -------
        labels : ndarray of shape (n_texts,) or (n_texts, n_classes), or list of lists
            In the form that ``fit`` was given.
        """
        return self._linear.labels(self.decision_function(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. In multi-label work, all of a text's labels must be right.

        Parameters
        ----------
        X : iterable of str
            The texts, as for ``fit``.
        y : array-like of shape (n_texts,) or (n_texts, n_classes)
            Their labels, in the form that ``fit`` was given.
        sample_weight : array-like of shape (n_texts,), default=None
            The weight of each text.

        Returns
        -------
        accuracy : float
            From 0 to 1.
        """
        return self._linear.score_labels(self.decision_function(X), y, sample_weight)

    def explain(self, text: str, label: Any = None) -> Explanation:
        """Return each word's share of a label's score. A notebook shows it as coloured text.

        Parameters
        ----------
        text : str
            One text.
        label : one of ``classes_``, default=None
            The label to explain. By default, the likeliest.

        Returns
        -------
        explanation : list of (str, float)
            Each word or mark in the text's order, with its contribution. The list also has the
            attributes ``label``, ``intercept`` and ``score``: the intercept and the contributions
            add up to the score, which is that of ``decision_function``. With two classes, the
            first one's score is the negative of the second's.
        """
        if not isinstance(text, str):
            raise TypeError(f"explain takes one string; got a {type(text).__name__}.")
        classes = self.classes_.tolist()
        if label is None:
            label = classes[self.predict_proba([text]).argmax()]
        elif label not in classes:
            raise ValueError(f"label must be one of {classes!r:.200}; got {label!r}.")
        column, sign = classes.index(label), 1
        if len(self.intercept_) < len(classes):
            column, sign = 0, 1 if column else -1
        (vectorizer, weights), *ngrams = self._blocks()
        stretches, vectors = vectorizer._shares(text)
        spans, words = word_spans(text), split_words(text)
        shares = np.add(*(part._shares(words, weights[:, column]) for part, weights in ngrams))
        if stretches:
            if not spans:  # some tokenizers have a piece for spaces
                spans, shares = [(0, len(text))], np.zeros(1)
            shares += regroup(vectors @ weights[:, column], stretches, spans)
        return Explanation(text, spans, sign * shares, label, sign * float(self.intercept_[column]))

    def _read(self, X: Any) -> list[str]:
        return check_texts(X, handle_missing=self.handle_missing, join_tokens=True)

    @property
    def _linear(self) -> CalibratedSVM:
        if "pipeline_" not in vars(self):
            raise NotFittedError("This TextClassifier is not fitted yet. Call fit first.")
        return self.pipeline_.steps[-1][1]

    def _blocks(self) -> list[tuple[Any, np.ndarray]]:
        """Return each transformer with its coefficients, a row for each feature."""
        weights = self.coef_.T
        vectors, words, characters = (part for _, part in self.pipeline_[0].transformer_list)
        first, second = vectors._n_features_out, len(weights) - len(characters.vocabulary_)
        return [
            (vectors, weights[:first]),
            (words, weights[first:second]),
            (characters, weights[second:]),
        ]

    @property
    def embedding_(self) -> Any:
        """The vectors in use."""
        return self._blocks()[0][0].embedding_

    def _rows_in_use(self, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
        return self._blocks()[0][0]._rows_in_use(texts)

    def _keep_words(self, embedding: Embedding, rows: np.ndarray) -> None:
        (name, vectorizer), *ngrams = self.pipeline_[0].transformer_list
        vectorizer = copy.copy(vectorizer)
        vectorizer._keep_words(embedding, rows)
        features = FeatureUnion([(name, vectorizer), *ngrams])
        self.pipeline_ = Pipeline([("features", features), ("linear", self._linear)])
        self.embedding = embedding

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags
