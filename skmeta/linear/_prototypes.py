"""A second opinion for few labels: the cosine of a text's vector to the centre of each class.

With a handful of examples, a class's centre is a better guide than a margin. It is also the place
where a name or unlabelled texts can help. Its score is linear, so it joins the machines' weights.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.neighbors import kneighbors_graph

from skmeta.linear._calibration import fit_sigmoids, tune_thresholds
from skmeta.linear._problem import Features
from skmeta.linear._search import Solution, sample_outputs
from skmeta.linear._task import Task
from skmeta.neighbors import unit_rows

# Cosines are multiplied by this, to vary about as much as a machine's scores.
_SCALE = 2.0
# More rounds let the centres of small classes drift into large ones.
_N_ROUNDS, _SHARPNESS, _SEED_WEIGHT = 2, 25.0, 0.5
# An unlabelled text is assigned to a class together with its neighbours.
_N_NEIGHBOURS, _NEIGHBOURS_SHARE = 10, 0.6
# The centres' share of the score, and the unlabelled texts' say in the centres.
_SHARES, _SAYS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9), (0.0, 0.5, 1.0)
# The log-likelihood by which a departure from the usual share or say must pay.
_SHARE_COST, _SAY_COST = 8.0, 2.0


def sum_by(members: Any, vectors: np.ndarray) -> np.ndarray:
    """Return the weighted sum of the vectors for each column of ``members``."""
    return sparse.csr_matrix(members.T, dtype=np.float32) @ vectors


class Space(NamedTuple):
    """The dense blocks of texts, side by side, each scaled by how far it is trusted."""

    #: The scale of every block, which is 0 for those that take no part.
    scales: np.ndarray

    def vectors(
        self, matrices: list[np.ndarray], rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Return some rows of the blocks as vectors of this space."""
        pairs = zip(self.scales.tolist(), matrices, strict=True)
        return np.hstack([scale * matrix[rows] for scale, matrix in pairs if scale])

    def add_weights(self, blocks: list[Features], own: np.ndarray, weights: np.ndarray) -> None:
        """Add weights on this space's vectors to those on all the features."""
        start = 0
        for scale, block in zip(self.scales.tolist(), blocks, strict=True):
            width = block.matrix.shape[1]
            if scale:
                weights[start : start + width] += scale * own[:width]
                own = own[width:]
            start += width


def _affine(centres: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Return a column of weights for each centre, and the intercepts in a last row."""
    return np.vstack([centres.T, -centres @ origin])


def apply(affine: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the scores of some vectors, under weights whose last row has the intercepts."""
    return vectors @ affine[:-1] + affine[-1]


def _middle(members: Any, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of the classes' means, which a large class cannot draw, and those means."""
    totals = members.sum(axis=0)
    means = sum_by(members, vectors) / np.maximum(totals, 1e-30)[:, None]
    return means[totals > 0].sum(axis=0) / max(np.sum(totals > 0), 1), means


def _smooth(vectors: np.ndarray) -> np.ndarray:
    """Return each vector drawn towards its neighbours, which are fewer in a small collection."""
    if not (n_neighbours := min(_N_NEIGHBOURS, len(vectors) // 50)):
        return vectors
    graph = kneighbors_graph(unit_rows(vectors - vectors.mean(axis=0)), n_neighbours)
    around = graph.astype(np.float32) @ vectors / n_neighbours
    return vectors + _NEIGHBOURS_SHARE * (around - vectors)


class Prototypes:
    """The centre of each class, from its examples and descriptions, seen from amid the classes."""

    def __init__(self, task: Task, vectors: np.ndarray, unlabeled: np.ndarray | None) -> None:
        self.task, self.vectors = task, vectors
        self.unlabeled: Any = unlabeled
        if unlabeled is not None:
            self.smoothed = _smooth(unlabeled)
        weights = np.append(task.votes, task.costs[task.n_examples :]).astype(np.float32)
        examples, descriptions = np.split(task.labels.matrix, [task.n_examples])
        if task.is_single and examples.any(axis=0).sum() == 1 and descriptions.any(axis=0).all():
            # Every text is more like an example than like a name, so that class would get them all.
            weights[: task.n_examples] = 0
        self.members = sparse.csr_array(sparse.csr_array(task.labels.matrix) * weights[:, None])
        self.origin = _middle(self.members, vectors)[0]
        if self.members.shape[1] == 1:
            self.origin = vectors.mean(axis=0)
        self.directions, names = vectors - self.origin, slice(task.n_examples, None)
        if self.members[names].sum(axis=0).all() and self.members.shape[1] > 1:
            # Names have a style of their own, which says nothing about any one class.
            self.directions[names] = (
                vectors[names] - _middle(self.members[names], vectors[names])[0]
            )
        self.directions = unit_rows(self.directions)

    def _centres(self, is_used: np.ndarray) -> np.ndarray:
        """Return the scorers by the centres of some rows, and as unlabelled texts move those."""
        moved = seeds = unit_rows(sum_by(self.members * is_used[:, None], self.directions))
        origin, is_known = self.origin, seeds.any(axis=1)
        for _ in range(_N_ROUNDS if self.unlabeled is not None else 0):
            # No class is pushed towards any size, and each stays tied to its seed.
            cosines = unit_rows(self.smoothed - origin) @ moved.T
            shares = softmax(_SHARPNESS * cosines, axis=1) * np.maximum(cosines, 0) * is_known
            origin, means = _middle(shares, self.unlabeled)
            moves = unit_rows(means - origin) * shares.any(axis=0)[:, None]
            moved = unit_rows(_SEED_WEIGHT * seeds + moves)
        return np.array([_affine(seeds, self.origin), _affine(moved, origin)])

    def _held_out_cosines(self) -> np.ndarray:
        """Return the held-out rows' scores by both kinds of centres."""
        task = self.task
        cosines = np.zeros((2, len(task.held), task.is_positive.shape[1]), np.float32)
        for fold in np.unique(folds := task.folds[task.held]):
            own = self.vectors[task.held[folds == fold]]
            for part, affine in zip(cosines, self._centres(task.folds != fold), strict=True):
                part[folds == fold] = task.by_output(apply(affine, own))
        return cosines

    def blend(self, solution: Solution, space: Space, blocks: list[Features]) -> Solution:
        """Mix the centres into a solution, as far as the held-out rows bear them out."""
        task, cosines = self.task, self._held_out_cosines()
        sizes = task.labels.matrix[: task.n_examples].sum(axis=0)
        share = say = 1.0
        if np.count_nonzero(sizes) > task.is_single:
            share = 2 / (2 + float(np.median(sizes[sizes > 0])))
            # Names hold the centres in place. Without them, unlabelled texts must prove their use.
            say = 0.5 if task.costs[task.n_examples :].any() else 0.0
        usual = share, say

        def mix(share: float, say: float, outputs: Any = slice(None)) -> np.ndarray:
            own = _SCALE * ((1 - say) * cosines[0][:, outputs] + say * cosines[1][:, outputs])
            return (1 - share) * solution.scores[:, outputs] + share * own

        def cost(point: tuple[float, float]) -> float:
            departures = np.subtract(point, usual) ** 2
            loss = task.calibrate(mix(*point, judged), judged).loss
            return loss + departures @ [_SHARE_COST, _SAY_COST]

        if len(task.held):
            judged = sample_outputs(task.is_positive[task.held])
            share = min(_SHARES, key=lambda share: cost((share, say)))
            if self.unlabeled is not None:
                say = min(_SAYS, key=lambda say: cost((share, say)))
                share = min(_SHARES, key=lambda share: cost((share, say)))
        plain, moved = self._centres(task.costs > 0)
        self.final = (1 - say) * plain + say * moved
        own = share * _SCALE * task.by_output(self.final)
        weights = np.multiply(solution.weights, 1 - share, out=solution.weights)
        space.add_weights(blocks, own[:-1], weights)
        intercepts = (1 - share) * solution.intercepts + own[-1]
        return Solution(solution.strengths, mix(share, say), weights, intercepts)

    def odds_from_one_text(self) -> tuple[float, float, float]:
        """Return the slope and the offset from a cosine with one text to the log-odds of its class.

        Third comes the probability above which to give that label, in multi-label work.
        The classes with examples show them: each stands in by its description or its first example.
        """
        task, (rows, classes) = self.task, self.members.nonzero()
        stand_ins = np.zeros(self.members.shape[1], int)
        stand_ins[classes] = rows  # the last, so a description if there is one
        has_examples = self.members[: task.n_examples].sum(axis=0) > 0
        stand_ins, judged = stand_ins[has_examples], np.setdiff1d(task.held, stand_ins)
        cosines = (self.vectors[judged] - self.origin) @ self.directions[stand_ins].T
        truth = task.labels.matrix[judged][:, has_examples].reshape(-1, 1)
        scores, votes = 4 * cosines.reshape(-1, 1) - 1, np.ones(len(truth))  # as a machine's range
        slope, offset, *_ = fit_sigmoids(scores, truth, votes)
        threshold = tune_thresholds(expit(slope * scores + offset), truth, votes, np.ones(1))
        return 4 * slope.item(), (offset - slope).item(), threshold.item()
