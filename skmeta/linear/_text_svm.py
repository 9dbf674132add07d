"""The classifier of texts: it also learns from names and unlabelled texts, and knows its limits."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from skmeta.linear._doubts import learn_familiarity, rate_familiarity, supported_accuracies
from skmeta.linear._labels import Labels
from skmeta.linear._problem import Features
from skmeta.linear._prototypes import Prototypes, Space, apply, sum_by
from skmeta.linear._search import HeldOut
from skmeta.linear._svm import CalibratedSVM
from skmeta.linear._task import Task
from skmeta.neighbors import unit_rows

#: A class with more examples than this learns nothing from its name, nor from its centre.
FEW_EXAMPLES = 30
# A class's descriptions together count as so many examples.
_DESCRIPTION_COST = 2.0
# An example is nearer to its own class's name than to this share of the others, if names help.
_LEAST_RANK, _MAX_RANKED = 0.62, 2000


def _space(blocks: list[Features], are_texts: np.ndarray, strengths: np.ndarray) -> Space:
    strengths = strengths * (are_texts & [not sparse.issparse(block.matrix) for block in blocks])
    return Space(np.sqrt(strengths / (strengths.sum() or 1)))


def _names_mislead(labels: Labels, n_examples: int, matrices: list[Any], space: Space) -> bool:
    """Return whether the examples are clearly not nearer to their own names than to others."""
    described = labels.matrix[n_examples:]
    is_named = described.any(axis=0)
    rows = np.flatnonzero(labels.matrix[:n_examples, is_named].any(axis=1))
    if is_named.sum() < 2 or not len(rows) or not space.scales.any():
        return False
    rows = rows[:: len(rows) // _MAX_RANKED + 1]
    names = unit_rows(
        sum_by(described[:, is_named], space.vectors(matrices, slice(n_examples, None)))
    )
    vectors = space.vectors(matrices, rows)
    cosines = (vectors - vectors.mean(axis=0)) @ unit_rows(names - names.mean(axis=0)).T
    ranks = cosines.argsort(axis=1).argsort(axis=1) / (len(names) - 1)
    ranks = ranks[labels.matrix[rows][:, is_named]]
    return bool(ranks.mean() + 0.5 / np.sqrt(len(ranks)) < _LEAST_RANK)


def _description_costs(labels: Labels, n_examples: int, are_misleading: bool) -> np.ndarray:
    sizes, owners = labels.matrix[:n_examples].sum(axis=0), labels.matrix[n_examples:].nonzero()[1]
    is_needed = sizes[owners] <= (0 if are_misleading else FEW_EXAMPLES)
    is_needed |= np.count_nonzero(sizes) == 1
    return is_needed * _DESCRIPTION_COST / np.bincount(owners)[owners] ** 0.5


class TextSVM(CalibratedSVM):
    """The last step of a ``TextClassifier``'s pipeline, which describes its parameters.

    The pipeline reads ``class_descriptions``, and adds their rows after the examples.
    """

    def __init__(
        self,
        *,
        class_descriptions: Any = "auto",
        C: float | str = "auto",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(C=C, class_weight=class_weight, n_jobs=n_jobs, random_state=random_state)
        self.class_descriptions = class_descriptions

    def read_targets(self, y: Any) -> Labels:
        """Check the labels. There need be none, if ``class_descriptions`` names the classes."""
        if y is not None:
            return super().read_targets(y)
        if self.class_descriptions is None or isinstance(self.class_descriptions, str):
            raise ValueError(
                "fit requires y to be passed, but the target y is None. To fit without labels, "
                "name the classes, as in class_descriptions=['refund', 'lost card']."
            )
        return Labels(np.empty(0), np.empty((0, 0), bool), "single")

    def fit_texts(
        self,
        blocks: list[Features],
        labels: Labels,
        weights: np.ndarray,
        are_texts: np.ndarray,
        unlabeled: list[Any] | None,
    ) -> None:
        """Fit on examples, which have ``weights``, followed by descriptions.

        ``are_texts`` tells the blocks that read texts. ``unlabeled`` has each block's matrix.
        """
        rng, n_examples = self._start(blocks, labels), len(weights)
        matrices = [block.matrix for block in blocks]
        space = _space(blocks, are_texts, np.array([block.strength for block in blocks]))
        costs = _description_costs(
            labels, n_examples, _names_mislead(labels, n_examples, matrices, space)
        )
        task = Task(labels, weights, self.class_weight, costs)
        solution = self._search(blocks, task, None, rng)
        space = _space(blocks, are_texts, solution.strengths)
        sizes = labels.matrix[:n_examples].sum(axis=0)
        is_new = task.is_seen & (sizes == 0) & sizes.any()
        has_few = np.median(sizes) <= FEW_EXAMPLES or is_new.any() or unlabeled is not None
        if has_few := has_few and space.scales.any():
            pool = None if unlabeled is None else space.vectors(unlabeled)
            prototypes = Prototypes(task, space.vectors(matrices), pool)
            solution = prototypes.blend(solution, space, blocks)
        held = self._finish(task, solution)
        # Beside classes of one or two examples, the centres give a new class its chance already.
        if has_few and is_new.any() and len(held.rows) and np.median(sizes[sizes > 0]) > 2:
            self._admit(is_new, prototypes, space, blocks, held)
        self._learn_doubts(task, held)
        self._familiarity = None
        if len(held.rows):
            if n_examples < len(labels):
                matrices = [matrix[:n_examples] for matrix in matrices]
            found = matrices, are_texts, space, held.folds[:n_examples], held.scores
            self._familiarity = learn_familiarity(*found, rng)
        elif unlabeled is not None:
            # The n-grams never saw these texts, so their terms tell nothing.
            logits = self.logits_of(unlabeled)
            found = unlabeled, space.scales > 0, space, np.arange(len(logits)) % 5, logits
            self._familiarity = learn_familiarity(*found, rng)

    def _admit(
        self,
        is_new: np.ndarray,
        prototypes: Prototypes,
        space: Space,
        blocks: list[Features],
        held: HeldOut,
    ) -> None:
        """Score the classes that have no example by their descriptions alone.

        A machine with one row would never win against those with hundreds.
        """
        slope, offset, threshold = prototypes.odds_from_one_text()
        if self._form == "single":
            # The odds are against the other classes, as sure as those usually are.
            offset += np.median(logsumexp(held.scores[:, ~is_new], axis=1))
        else:
            self.thresholds_[is_new] = threshold
        own = slope * prototypes.final * is_new
        self.coef_[is_new] = 0
        space.add_weights(blocks, own[:-1], self.coef_.T)
        self.intercept_[is_new] = offset + own[-1, is_new]
        held.scores[:, is_new] = offset + apply(own[:, is_new], prototypes.vectors[held.rows])

    def _learn_doubts(self, task: Task, held: HeldOut) -> None:
        is_right = (self.indicators(held.scores) == task.labels.matrix[held.rows]).all(axis=1)
        votes = task.votes[held.rows]
        self._accuracies = supported_accuracies(self._confidences(held.scores), is_right, votes)

    def _confidences(self, logits: np.ndarray) -> np.ndarray:
        """Return the probability that a row's labels are all right."""
        chances = self.probabilities(logits)
        if self._form == "single":
            return chances.max(axis=1)
        return np.where(self.indicators(logits), chances, 1 - chances).prod(axis=1)

    def logits_of(self, matrices: list[Any]) -> np.ndarray:
        """Return the logits, given each block's matrix."""
        parts = np.split(self.coef_.T, np.cumsum([matrix.shape[1] for matrix in matrices])[:-1])
        products = [matrix @ part for matrix, part in zip(matrices, parts, strict=True)]
        return self.outputs(np.sum(products, axis=0))

    @property
    def knows_familiarity(self) -> bool:
        """Whether there were texts to hold out, with which new ones can be compared."""
        return self._familiarity is not None

    def familiarity(self, matrices: list[Any], logits: np.ndarray) -> np.ndarray:
        """Return for each row the share of the held-out rows that looked less familiar."""
        if self._familiarity is None:
            raise ValueError(
                "The model has no held-out texts to judge familiarity by. Fit it on more examples, "
                "or with X_unlabeled."
            )
        return rate_familiarity(self._familiarity, matrices, logits)

    def is_sure(self, logits: np.ndarray, accuracy: float) -> np.ndarray:
        """Return which rows to answer, for the answers to reach an accuracy."""
        place = np.searchsorted(self._accuracies[:, 0], accuracy)
        if place < len(self._accuracies):
            return self._confidences(logits) >= self._accuracies[place, 1]
        warnings.warn(
            f"The held-out training texts support an accuracy of at most "
            f"{np.floor(self._accuracies[-1, 0] * 1000) / 1000:g}, not {accuracy:g}, so no text is "
            "answered. Ask for less, or label more texts.",
            stacklevel=3,
        )
        return np.zeros(len(logits), bool)
