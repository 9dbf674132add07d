"""Plots of scores."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np

from skmeta._utils.validation import check_option
from skmeta.evaluation._names import pair_name
from skmeta.evaluation.plots._plotting import draw_matrix, get_axes, literal

_MARKERS = "osD^vP"


def score_figure_size(n_tasks: int, n_names: int) -> tuple[float, float]:
    """Return the inches that a ``ScoreDisplay`` of so many tasks and candidates needs."""
    return 7.5, 1 + max(n_tasks * (0.15 + 0.1 * n_names), 0.25 * n_names)


class ScoreDisplay:
    """Scores, or their differences from a baseline, with bootstrap intervals.

    Create it with :meth:`from_result`.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    intervals : dict of dict of tuple
        ``intervals[name][task]`` is (value, low, high).
    baseline : str, default=None
        The candidate whose scores were subtracted, if any.
    confidence_level : float, default=0.95
        The intervals' level, for the axis label.

    Attributes
    ----------
    errorbars_ : list of matplotlib ErrorbarContainer
        The intervals of each candidate.
    ax_ : matplotlib Axes
        The axes that hold the plot.
    figure_ : matplotlib Figure
        Their figure.

    Examples
    --------
    >>> from skmeta.evaluation import ScoreDisplay, evaluate_words
    >>> result = evaluate_words(["glove.vec", "meta.vec"])  # doctest: +SKIP
    >>> ScoreDisplay.from_result(result, baseline="glove.vec")  # doctest: +SKIP
    """

    def __init__(
        self,
        intervals: dict[str, dict[str, Any]],
        *,
        baseline: str | None = None,
        confidence_level: float = 0.95,
    ) -> None:
        self.intervals = intervals
        self.baseline = baseline
        self.confidence_level = confidence_level

    @classmethod
    def from_result(
        cls,
        result: Any,
        *,
        tasks: str | Sequence[str] | None = None,
        baseline: str | None = None,
        confidence_level: float = 0.95,
        ax: Any = None,
    ) -> Self:
        """Plot the result of an evaluation.

        Parameters
        ----------
        result : EvaluationResult
            The scores.
        tasks : str or list of str, default=None
            The columns to show; by default the summaries, and the tasks that are in none.
        baseline : str, default=None
            A candidate. If given, the others' paired differences from it are shown.
        confidence_level : float, default=0.95
            The intervals' level.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : ScoreDisplay
            The drawn plot.
        """
        shown = [tasks] if isinstance(tasks, str) else tasks or result._headline
        for task in shown:
            check_option("Each task", task, result._columns)
        intervals = result.intervals(baseline, confidence_level=confidence_level)
        if not intervals:
            raise ValueError(f"The result holds only {baseline!r}, so there is nothing to compare.")
        chosen = {
            name: {task: row[task] for task in shown if task in row}
            for name, row in intervals.items()
        }
        return cls(chosen, baseline=baseline, confidence_level=confidence_level).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the plot.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : ScoreDisplay
            This object.
        """
        tasks = list(dict.fromkeys(task for row in self.intervals.values() for task in row))
        n_names = len(self.intervals)
        ax = get_axes(ax, score_figure_size(len(tasks), n_names))
        self.errorbars_, points = [], []
        for at, row in enumerate(self.intervals.values()):
            values, lows, highs = np.reshape(list(row.values()), (-1, 3)).T
            y = np.array([tasks.index(task) for task in row]) + 0.8 * ((at + 0.5) / n_names - 0.5)
            # The first style is the baseline's, so the others look as in a plot of the scores.
            style = at + (self.baseline is not None)
            color, marker = f"C{style}", _MARKERS[style % len(_MARKERS)]
            # A percentile interval need not be centred on the score, or even hold it.
            bars = ax.errorbar((lows + highs) / 2, y, xerr=(highs - lows) / 2, fmt="none", c=color)
            self.errorbars_.append(bars)
            points += ax.plot(values, y, marker, color=color, markersize=5)
        for stripe in range(0, len(tasks), 2):
            ax.axhspan(stripe - 0.5, stripe + 0.5, color="0.95", zorder=0)
        label = "Score"
        if self.baseline is not None:
            ax.axvline(0, color="0.3", linewidth=1)
            label = f"Difference from {literal(self.baseline)}"
        ax.set_xlabel(f"{label}, with its {100 * self.confidence_level:g}% interval")
        ax.set_yticks(range(len(tasks)), map(literal, tasks))
        ax.set_ylim(len(tasks) - 0.5, -0.5)
        names = [f" {literal(name)}" for name in self.intervals]
        ax.legend(points, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class PairwiseGainDisplay:
    """What each pair of sources scores, and gains over the better of the two.

    Create it with :meth:`from_result`.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    scores : ndarray of shape (n_sources, n_sources)
        The score of each pair's meta-embedding, with the sources' own on the diagonal.
    display_labels : list of str
        The sources' names.
    task : str, default="Score"
        What was scored.

    Attributes
    ----------
    im_ : matplotlib AxesImage
        The gains, as colours.
    ax_ : matplotlib Axes
        The axes that hold the plot.
    figure_ : matplotlib Figure
        Their figure.

    Examples
    --------
    >>> from skmeta.evaluation import PairwiseGainDisplay, evaluate_pairwise
    >>> result = evaluate_pairwise(["glove.vec", "fasttext.vec", "wordnet.vec"])  # doctest: +SKIP
    >>> PairwiseGainDisplay.from_result(result, task="WS")  # doctest: +SKIP
    """

    def __init__(
        self, scores: np.ndarray, *, display_labels: Sequence[str], task: str = "Score"
    ) -> None:
        self.scores = scores
        self.display_labels = display_labels
        self.task = task

    @classmethod
    def from_result(cls, result: Any, *, task: str | None = None, ax: Any = None) -> Self:
        """Plot the result of :func:`evaluate_pairwise`.

        Parameters
        ----------
        result : EvaluationResult
            The scores of the sources and of their pairs.
        task : str, default=None
            The column to show; by default the first, such as "AVG".
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : PairwiseGainDisplay
            The drawn plot.
        """
        task = task or result._columns[0]
        check_option("task", task, result._columns)
        by_name = {name: row.get(task, np.nan) for name, row in result.scores.items()}
        pairs = [pair for pair in combinations(by_name, 2) if pair_name(*pair) in by_name]
        if not pairs:
            raise ValueError("The result holds no pair of sources. Get it from evaluate_pairwise.")
        names = [name for name in by_name if any(name in pair for pair in pairs)]
        scores = np.full((len(names), len(names)), np.nan)
        np.fill_diagonal(scores, [by_name[name] for name in names])
        for first, second in pairs:
            row, column = names.index(first), names.index(second)
            scores[row, column] = scores[column, row] = by_name[pair_name(first, second)]
        return cls(scores, display_labels=names, task=task).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the plot.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.

        Returns
        -------
        display : PairwiseGainDisplay
            This object.
        """
        alone = np.diag(self.scores)
        gains = self.scores - np.maximum.outer(alone, alone)
        texts = np.empty(gains.shape, object)
        for (row, column), score in np.ndenumerate(self.scores):
            gain = "alone" if row == column else f"{gains[row, column]:+.1f}"
            texts[row, column] = "" if np.isnan(score) else f"{score:.1f}\n{gain}"
        limit = np.nanmax(np.abs(gains), initial=0.1)
        label = f"{literal(self.task)}: gain over the better source"
        self.im_ = draw_matrix(
            ax, gains, texts, self.display_labels, label, "RdBu", (-limit, limit)
        )
        self.ax_, self.figure_ = self.im_.axes, self.im_.figure
        return self
