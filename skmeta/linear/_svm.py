"""A calibrated linear classifier that chooses how far to trust each block of its features."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skmeta._utils.validation import check_number
from skmeta.linear._calibration import tune_thresholds
from skmeta.linear._labels import Labels, match_labels, read_labels, warn_of_misreading
from skmeta.linear._problem import Features
from skmeta.linear._search import HeldOut, Solution, as_features, search_and_fit
from skmeta.linear._task import Task
from skmeta.linear._weights import read_weights

# The odds of a class of no weight. They are not 0, so that scores stay finite.
_LEAST_ODDS = 1e-30


def _likeliest(logits: np.ndarray) -> np.ndarray:
    return logits.argmax(axis=1) if logits.ndim > 1 else (logits > 0).astype(np.intp)


class CalibratedSVM(ClassifierMixin, BaseEstimator):
    """The last step of a classifier's pipeline; ``TextClassifier`` describes its parameters.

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
        rng, task = self._start(blocks, targets), Task(targets, weights, self.class_weight)
        return self._finish(task, self._search(blocks, task, groups, rng))

    def _start(self, blocks: list[Features], labels: Labels) -> np.random.RandomState:
        if self.C != "auto":
            check_number("C, unless it is 'auto',", self.C, ends="()")
        if blocks[0].matrix.shape[0] != len(labels):
            raise ValueError(f"Got {blocks[0].matrix.shape[0]} texts and {len(labels)} labels.")
        return check_random_state(0 if self.random_state is None else self.random_state)

    def _search(
        self, blocks: list[Features], task: Task, groups: Any, rng: np.random.RandomState
    ) -> Solution:
        task.choose_folds(blocks, groups, rng)
        if task.n_examples and not len(task.held):
            warnings.warn(
                "No example could be held out, so the probabilities are not calibrated. Give at "
                "least two classes two different examples each.",
                stacklevel=4,
            )
        total = None if self.C == "auto" else float(self.C) * task.unit
        problem = task.is_positive, task.costs, task.folds, task.judge
        return search_and_fit(blocks, *problem, total, rng, self.n_jobs)

    def _finish(self, task: Task, solution: Solution) -> HeldOut:
        """Calibrate a solution, and set the fitted attributes."""
        strengths, scores, coefficients, intercepts = solution
        slope, offset, *_ = task.calibrate(scores)
        if task.is_softmax:
            offset = offset + np.log(np.maximum(task.is_seen, _LEAST_ODDS))
        elif not task.is_single:
            offset = offset + np.log(np.maximum(task.class_weights, _LEAST_ODDS))
            held = task.is_positive[task.held], task.votes[task.held], task.class_weights
            self.thresholds_ = tune_thresholds(expit(slope * scores + offset), *held)
        coefficients *= slope
        self.coef_, self.intercept_ = coefficients.T, slope * intercepts + offset
        self.C_ = float(strengths.sum() / task.unit)
        self.block_weights_ = np.sqrt(strengths / strengths.sum())
        self.classes_, self._form = task.labels.classes, task.labels.form
        self._always_labels = bool(task.labels.matrix.any(axis=1).all())
        return HeldOut(task.held, task.folds, self.outputs(slope * (scores - intercepts)))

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
