"""Choose how far to trust each block of features, on held-out rows, and then fit on all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from skmeta._utils.progress import progress_bar
from skmeta.linear._descent import DescentSolver
from skmeta.linear._gram import GramSolver
from skmeta.linear._problem import NEVER_HELD, UNUSED, Features, Problem

#: From the held-out scores of some outputs, and their numbers, to a negative log-likelihood and
#: its derivative by each score.
Judge = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]

_MAX_GRAM_ROWS, _MAX_GRAM_WORK = 1000, 10**8
# The search fits tags until they have enough held-out examples, within these bounds. Classes that
# exclude each other are judged together, so that a sample of them tells less.
_ENOUGH_EXAMPLES, _N_TAGS, _N_CLASSES = 800, (8, 32), 80
# It fits them on about so many of the rows that are never held out.
_MAX_ROWS = 100_000
# A step multiplies a strength by the factor. A first step must pay by so much log-likelihood, for
# a block and for a column.
_FACTOR, _BLOCK_COST, _COLUMN_COST = 3.0, 1.0, 0.1
# The log-likelihood that a column must earn for each step that it does not fall behind.
# Fewer held-out rows than these could not show what a column earns.
_RENT, _FULL_RENT_ROWS = 2.0, 200
_MAX_ROUNDS, _LEAST_GAIN, _USUAL_CURVATURE = 8, 0.003, 0.07


class HeldOut(NamedTuple):
    """What the folds inside a fit said of the rows that they did not see."""

    #: The positions of the rows that were held out.
    rows: np.ndarray
    #: Every row's fold, which is negative if it was never held out.
    folds: np.ndarray
    #: The calibrated logits, or the predictions, of ``rows``.
    scores: np.ndarray


class Solution(NamedTuple):
    """The strengths that were chosen, the held-out scores with them, and the fit on all rows."""

    strengths: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray


def as_features(X: Any) -> list[Features]:
    """Return one matrix as a list of blocks."""
    convert = sparse.csr_matrix if sparse.issparse(X) else np.asarray
    return [Features(convert(X, dtype=np.float32), 1.0)]


class _Search:
    """A descent on the held-out loss, whose cost does not grow with the number of blocks.

    It has an axis for each column, if there are several, and for each block that shares a column.
    """

    def __init__(self, blocks: list[Features], total: float | None) -> None:
        self.usual, self.total = np.array([block.strength for block in blocks], float), total
        self.blocks = blocks
        names = dict.fromkeys(block.column for block in blocks if block.strength)
        columns = np.array([[block.column == name for block in blocks] for name in names], float)
        self.columns = columns if len(names) > 1 else columns[:0]
        is_whole_column = self.columns.sum(axis=1) @ self.columns == 1
        self.axes = np.vstack(
            [self.columns, np.eye(len(blocks))[~is_whole_column & (self.usual > 0)]]
        )
        self.is_column = np.arange(len(self.axes)) < len(self.columns)
        self.costs = np.where(self.is_column, _COLUMN_COST, _BLOCK_COST)

    def scaled(self, strengths: np.ndarray) -> np.ndarray:
        return strengths if self.total is None else strengths * (self.total / strengths.sum())

    def curvature(self, strengths: np.ndarray) -> np.ndarray:
        """The loss bends with the blocks' shares, and much less with their sum."""
        shares = strengths / strengths.sum()
        return self.axes @ (np.diag(shares) - 0.85 * np.outer(shares, shares)) @ self.axes.T

    def run(self, solver: Any, folds: np.ndarray, outputs: np.ndarray, judge: Judge) -> Any:
        """Return the best strengths, and the held-out scores with them.

        The steps are Newton's, on a curvature whose shape is assumed and whose size is measured.
        """
        point, move, last = np.zeros((3, len(self.axes)))
        trials, size = [], _USUAL_CURVATURE * np.count_nonzero(folds >= 0)
        rent = _RENT * min(np.count_nonzero(folds >= 0) / _FULL_RENT_ROWS, 1) ** 2
        for _ in range(_MAX_ROUNDS):
            strengths = self.scaled(self.usual * _FACTOR ** (point @ self.axes))
            scores = solver.held_out_scores(strengths, folds, outputs)
            loss, errors = judge(scores, outputs)
            # Among many columns some would seem to help by chance, so all but the leader pay rent.
            lags = (point - point.max(where=self.is_column, initial=-np.inf))[self.is_column]
            cost = loss + self.costs @ point**2 + rent * lags.sum()
            trials.append((cost, loss, point, strengths, scores))
            by_block = np.log(_FACTOR) * solver.gradient(errors)
            if self.total is not None:
                by_block -= by_block.sum() * strengths / self.total
            gradient, shape = self.axes @ by_block, self.curvature(strengths)
            if move.any():
                measured = move @ (last - gradient) / (move @ shape @ move)
                size = np.clip(measured, size / 2, size * 4)
            last, gradient = gradient, gradient + 2 * self.costs * point
            gradient[self.is_column] += rent * (lags < 0)
            move = np.linalg.solve(size * shape + np.diag(2 * self.costs), gradient).clip(-1, 1)
            if move @ gradient < 0.5 + _LEAST_GAIN * len(scores):
                break
            point = point - move
        _, loss, point, strengths, scores = min(trials, key=lambda trial: trial[0])

        is_useless = point[self.is_column] < -2
        if is_useless.any() and not is_useless.all():
            # The others' strengths were chosen amid the noise, so their search starts again.
            pairs = zip(self.blocks, ~is_useless @ self.columns, strict=True)
            fewer = [block._replace(strength=block.strength * is_kept) for block, is_kept in pairs]
            other = _Search(fewer, self.total).run(solver, folds, outputs, judge)
            if judge(other[1], outputs)[0] <= loss + is_useless.sum():
                return other
        return strengths, scores


def sample_outputs(held: np.ndarray) -> np.ndarray:
    """Return enough outputs to search on, from the rarest to the commonest."""
    if held.dtype != bool:
        return np.arange(held.shape[1])
    sizes = held.sum(axis=0)
    ranked = np.argsort(sizes, kind="stable")[min(np.sum(sizes == 0), len(sizes) - 1) :]
    n_wanted = int(np.clip(_ENOUGH_EXAMPLES / max(sizes[ranked].mean(), 1), *_N_TAGS))
    if (held.sum(axis=1) == 1).all():
        n_wanted = _N_CLASSES
    n_wanted = min(n_wanted, len(ranked))
    return np.sort(ranked[np.int64((np.arange(n_wanted) + 0.5) * len(ranked) / n_wanted)])


def search_and_fit(
    blocks: list[Features],
    targets: np.ndarray,
    costs: np.ndarray,
    folds: np.ndarray,
    judge: Judge,
    total: float | None,
    rng: np.random.RandomState,
    n_jobs: int | None,
) -> Solution:
    """Fit with the strengths that the judge likes best. They add up to ``total``, if it is given.

    The targets are a column for each output: booleans for the hinge, or else numbers.
    """
    (n_rows, n_outputs), is_held = targets.shape, folds >= 0
    problem = Problem([block.matrix for block in blocks], targets, costs)
    search, everything = _Search(blocks, total), np.arange(n_outputs)
    with progress_bar(None, "Fitting", "machines") as bar:
        solver: GramSolver | DescentSolver
        if n_rows <= _MAX_GRAM_ROWS and n_rows * targets.size <= _MAX_GRAM_WORK:
            solver = GramSolver(problem)
        else:
            solver = DescentSolver(problem, rng.randint(2**31 - 1), n_jobs, bar.update)
        strengths, scores = search.scaled(search.usual), np.empty((0, n_outputs), np.float32)
        if is_held.any():
            is_spared = (folds == NEVER_HELD) & (rng.permutation(n_rows) >= _MAX_ROWS)
            outputs = sample_outputs(targets[is_held])
            own_folds = np.where(is_spared, UNUSED, folds)
            strengths, scores = search.run(solver, own_folds, outputs, judge)
            if is_spared.any() or len(outputs) < n_outputs:
                scores = solver.held_out_scores(strengths, folds, everything)
        return Solution(strengths, scores, *solver.fit(strengths))
