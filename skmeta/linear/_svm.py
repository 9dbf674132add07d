"""A calibrated linear classifier that chooses how far to trust each block of its features."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skmeta._utils.validation import check_number
from skmeta.linear._calibration import fit_sigmoids, fit_softmax, tune_thresholds
from skmeta.linear._folds import assign_folds, find_groups
from skmeta.linear._labels import Labels, match_labels, read_labels, warn_of_misreading
from skmeta.linear._problem import NEVER_HELD, Features
from skmeta.linear._search import HeldOut, as_features, search_and_fit
from skmeta.linear._weights import read_weights, temper, weigh_classes

# The odds of a class of no weight. They are not 0, so that scores stay finite.
_LEAST_ODDS = 1e-30


def _likeliest(logits: np.ndarray) -> np.ndarray:
    return logits.argmax(axis=1) if logits.ndim > 1 else (logits > 0).astype(np.intp)


def _choose_folds(
    blocks: list[Features], labels: Labels, groups: Any, rng: np.random.RandomState
) -> np.ndarray:
    by_size = np.argsort(labels.matrix.sum(axis=0), kind="stable")
    rarest = by_size[labels.matrix[:, by_size].argmax(axis=1)]
    if labels.form != "single":
        rarest[~labels.matrix.any(axis=1)] = len(by_size)
    groups = find_groups(blocks, rarest, groups)
    folds = assign_folds(rarest, groups, rng)
    if labels.form == "single":
        # Nothing could predict a class whose examples are all held out together.
        one_group = np.empty(len(by_size), int)
        one_group[rarest] = groups
        has_others = np.bincount(rarest, groups != one_group[rarest]) > 0
        folds[~has_others[rarest]] = NEVER_HELD
    return folds


class CalibratedSVM(ClassifierMixin, BaseEstimator):
    """The last step of a ``TextClassifier``'s pipeline, which describes its parameters.

    ``coef_`` and ``intercept_`` include the blocks' weights and the calibration. A model hands
    over its blocks apart; ``fit`` takes a matrix as a single block.
    """

    def __init__(
        self,
        *,
        C: float | str = "auto",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def read_targets(self, y: Any) -> Labels:
        """Check the labels, and return them as ``fit_blocks`` takes them."""
        warn_of_misreading(labels := read_labels(y))
        return labels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on one matrix."""
        labels = self.read_targets(y)
        self.fit_blocks(as_features(X), labels, read_weights(sample_weight, len(labels)))
        return self

    def fit_blocks(
        self, blocks: list[Features], targets: Labels, weights: np.ndarray, groups: Any = None
    ) -> HeldOut:
        """Choose the settings and calibrate on held-out rows, and then fit on all.

        The rows of a group share a fold. By default copies and near-copies do, unless texts recur.
        """
        if self.C != "auto":
            check_number("C, unless it is 'auto',", self.C, ends="()")
        if blocks[0].matrix.shape[0] != len(targets):
            raise ValueError(f"Got {blocks[0].matrix.shape[0]} texts and {len(targets)} labels.")
        rng = check_random_state(0 if self.random_state is None else self.random_state)
        is_single, is_positive = targets.form == "single", targets.matrix
        class_weights = weigh_classes(self.class_weight, targets, weights)
        by_class = class_weights[is_positive.argmax(axis=1)] if is_single else 1
        weights, votes = weights * by_class, temper(weights) * by_class
        is_seen = is_positive[weights > 0].any(axis=0)
        if is_seen.sum() < 1 + is_single:
            seen = targets.classes[is_seen].tolist()
            raise ValueError(f"A classifier needs texts of at least two classes; got only {seen}.")
        is_softmax = is_single and len(targets.classes) > 2
        if is_single and not is_softmax:
            is_positive = is_positive[:, 1:]
        unit = votes[votes > 0].mean()
        folds = np.where(weights > 0, _choose_folds(blocks, targets, groups, rng), NEVER_HELD)
        if not len(rows := np.flatnonzero(folds >= 0)):
            warnings.warn(
                "No class has two different examples, so none could be held out, and the "
                "probabilities are not calibrated. Add a second example of some classes.",
                stacklevel=3,
            )
        truth, votes = is_positive[rows], votes[rows] / unit
        calibrate = fit_softmax if is_softmax else fit_sigmoids

        def judge(scores: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
            own = truth[:, outputs]
            calibration = calibrate(scores, own, votes * own.any(axis=1) if is_softmax else votes)
            return calibration.loss, calibration.errors

        total = None if self.C == "auto" else float(self.C) * unit
        strengths, scores, coefficients, intercepts = search_and_fit(
            blocks, is_positive, weights / unit, folds, judge, total, rng, self.n_jobs
        )
        slope, offset, *_ = calibrate(scores, truth, votes)
        if is_softmax:
            offset = offset + np.log(np.maximum(is_seen, _LEAST_ODDS))
        elif not is_single:
            offset = offset + np.log(np.maximum(class_weights, _LEAST_ODDS))
            chances = expit(slope * scores + offset)
            self.thresholds_ = tune_thresholds(chances, truth, votes, class_weights)
        coefficients *= slope
        self.coef_, self.intercept_ = coefficients.T, slope * intercepts + offset
        self.C_ = float(strengths.sum() / unit)
        self.block_weights_ = np.sqrt(strengths / strengths.sum())
        self.classes_, self._form = targets.classes, targets.form
        self._always_labels = bool(targets.matrix.any(axis=1).all())
        return HeldOut(rows, folds, self.outputs(slope * (scores - intercepts)))

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the logits."""
        check_is_fitted(self)
        return self.outputs(X @ self.coef_.T)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class."""
        return self.probabilities(self.decision_function(X))

    def predict(self, X: Any) -> Any:
        """Return the labels."""
        return self.labels(self.decision_function(X))

    def outputs(self, products: np.ndarray) -> np.ndarray:
        """Return the logits, given ``X @ coef_.T``."""
        logits = products + self.intercept_
        return logits[:, 0] if self._form == "single" and len(self.classes_) == 2 else logits

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Return the probability of each class, given the logits."""
        if logits.ndim == 1:
            return expit(logits[:, None] * [-1, 1])
        return softmax(logits, axis=1) if self._form == "single" else expit(logits)

    def indicators(self, logits: np.ndarray) -> np.ndarray:
        """Return which classes each row is given, as a matrix of booleans."""
        if self._form == "single":
            return _likeliest(logits)[:, None] == np.arange(len(self.classes_))
        ratios = expit(logits) / self.thresholds_
        is_given = ratios > 1
        if self._always_labels:
            is_given[np.arange(len(ratios)), ratios.argmax(axis=1)] = True
        return is_given

    def labels(self, logits: np.ndarray) -> Any:
        """Return the labels in the form that ``fit`` was given, given the logits."""
        if self._form == "single":
            return self.classes_[_likeliest(logits)]
        if self._form == "matrix":
            return self.indicators(logits).astype(int)
        # tolist would turn NumPy's times into numbers.
        as_list = list if self.classes_.dtype.kind in "mM" else np.ndarray.tolist
        return [as_list(self.classes_[row]) for row in self.indicators(logits)]

    def score_labels(self, logits: np.ndarray, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows whose labels are all right, given the logits."""
        is_right = match_labels(y, self.classes_, self._form, self.indicators(logits))
        return float(np.average(is_right, weights=read_weights(sample_weight, len(is_right))))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows whose labels are all right."""
        return self.score_labels(self.decision_function(X), y, sample_weight)
