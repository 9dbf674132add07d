"""What a classifier has to learn: its outputs, the weight of each row, and the rows to hold out."""

from typing import Any

import numpy as np

from skmeta.linear._calibration import Calibration, fit_sigmoids, fit_softmax
from skmeta.linear._folds import assign_folds, find_groups
from skmeta.linear._labels import Labels
from skmeta.linear._problem import NEVER_HELD, Features
from skmeta.linear._weights import temper, weigh_classes


class Task:
    """The examples come first among the rows, and have ``weights``.

    Any further rows describe their classes. They have ``extra_costs``, and are never held out.
    """

    def __init__(
        self, labels: Labels, weights: np.ndarray, class_weight: Any, extra_costs: Any = ()
    ) -> None:
        self.labels, self.n_examples = labels, len(weights)
        self.is_single = labels.form == "single"
        self.is_softmax = self.is_single and len(labels.classes) > 2
        self.is_positive = self.by_output(labels.matrix)
        self.class_weights = weigh_classes(class_weight, labels[: len(weights)], weights)
        by_class = np.ones(len(labels))
        if self.is_single:
            by_class = self.class_weights[labels.matrix.argmax(axis=1)]
        votes = temper(weights) * by_class[: len(weights)]
        #: The weight of a usual example, which ``costs`` and ``votes`` count in.
        self.unit = float(votes[votes > 0].mean()) if votes.any() else 1.0
        #: A row's weight in the fit, and in judging the fit.
        self.costs = np.append(
            weights * by_class[: len(weights)] / self.unit,
            extra_costs * (by_class[len(weights) :] > 0) if len(extra_costs) else [],
        )
        self.votes = votes / self.unit
        self.is_seen = labels.matrix[self.costs > 0].any(axis=0)
        if self.is_seen.sum() < 1 + self.is_single:
            seen = labels.classes[self.is_seen].tolist()
            raise ValueError(f"A classifier needs texts of at least two classes; got only {seen}.")

    def by_output(self, by_class: np.ndarray) -> np.ndarray:
        """Turn a column for each class into one for each output: two classes share one."""
        if self.is_softmax or not self.is_single:
            return by_class
        return by_class[:, 1:] if by_class.dtype == bool else np.diff(by_class, axis=1)

    def choose_folds(self, blocks: list[Features], groups: Any, rng: np.random.RandomState) -> None:
        """Set ``folds``, and ``held``, the positions of the rows that have one."""
        n_examples, self.folds = self.n_examples, np.full(len(self.labels), NEVER_HELD)
        matrix = self.labels.matrix[:n_examples]
        # Examples of a single class could only teach the calibration to predict that class.
        if matrix.any(axis=0).sum() > self.is_single:
            if n_examples < len(self.labels):
                blocks = [block._replace(matrix=block.matrix[:n_examples]) for block in blocks]
            by_size = np.argsort(matrix.sum(axis=0), kind="stable")
            rarest = by_size[matrix[:, by_size].argmax(axis=1)]
            rarest[~matrix.any(axis=1)] = len(by_size)
            groups = find_groups(blocks, rarest, groups)
            may_be_held = self.costs[:n_examples] > 0
            if self.is_single:
                # Nothing could predict a class if all that tells of it were held out together.
                one_group = np.empty(len(by_size), int)
                one_group[rarest] = groups
                has_more = np.bincount(rarest, groups != one_group[rarest], len(by_size)) > 0
                has_more |= self.labels.matrix[n_examples:][self.costs[n_examples:] > 0].any(axis=0)
                may_be_held &= has_more[rarest]
            folds = assign_folds(rarest, groups, rng)
            self.folds[:n_examples] = np.where(may_be_held, folds, NEVER_HELD)
        self.held = np.flatnonzero(self.folds >= 0)

    def calibrate(self, scores: np.ndarray, outputs: Any = slice(None)) -> Calibration:
        """Calibrate the held-out scores of some outputs."""
        truth, votes = self.is_positive[self.held][:, outputs], self.votes[self.held]
        if self.is_softmax:
            return fit_softmax(scores, truth, votes * truth.any(axis=1))
        return fit_sigmoids(scores, truth, votes)

    def judge(self, scores: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss of some outputs' held-out scores, and its derivative by each."""
        return self.calibrate(scores, outputs)[2:]
