"""The scores of several candidates on several tasks."""

import html
import math
import textwrap
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from skmeta._utils.files import PathLike
from skmeta._utils.locks import cached_property
from skmeta._utils.optional import import_extra
from skmeta._utils.validation import check_integer, check_number, check_option
from skmeta.evaluation._metrics import Outcome
from skmeta.evaluation._names import TaskColumns
from skmeta.evaluation._protocol import WordProtocol
from skmeta.evaluation.results._report import write_report
from skmeta.evaluation.results._tables import (
    Interval,
    format_number,
    html_table,
    printable,
    text_table,
)

Scores = dict[str, dict[str, float]]
Summaries = Mapping[str, Sequence[str]]


def _summarize(by_task: dict[str, Any], summaries: Summaries) -> dict[str, Any]:
    """Put in front the mean of each summary whose members are all there."""
    values = dict(by_task)
    for name, members in reversed(list(summaries.items())):
        if all(member in values for member in members):
            values[name] = sum(values[member] for member in members) / len(members)
    return {name: values[name] for name in [*summaries, *by_task] if name in values}


class EvaluationResult(TaskColumns):
    """The scores of one or several candidates, as every evaluation returns them.

    Print it, or let a notebook show it. It holds predictions but no vectors, and can be pickled.
    It is not meant to be constructed by hand.

    Read more in :doc:`/evaluation`.

    Attributes
    ----------
    scores : dict of dict
        ``scores[name][task]``, times 100. A summary such as ``"AVG"`` is there when all its tasks
        are. A score is NaN if every item was skipped.
    coverage : dict of dict
        ``coverage[name][task]``, from 0 to 1: the share of items whose words all have vectors.
        For sentences, it is the share of texts whose features are not all zero.
    details : dict of dict of dict
        ``details[name][task][part]``: analogy scores by section, and a task's separate metrics.
    best_params : dict of dict of dict
        ``best_params[name][task]``: the tuned settings of the task network.
    protocol : WordProtocol or str
        How the scores were measured.
    notes : list of str
        What a reader must know, such as that a task was trained on a sample.
    interrupted : bool
        Whether the evaluation was interrupted, so that some scores are missing.

    Examples
    --------
    >>> from skmeta import Embedding
    >>> from skmeta.datasets import Benchmark
    >>> from skmeta.evaluation import evaluate_words
    >>> vectors = Embedding(["cat", "dog", "car"], [[1, 0], [1, 0.2], [0, 1]])
    >>> pairs = [("cat", "dog"), ("dog", "car"), ("cat", "car")]
    >>> pets = Benchmark("pets", "similarity", pairs, [8, 1, 2])
    >>> result = evaluate_words({"tiny": vectors}, tasks=[pets])
    >>> round(result.scores["tiny"]["pets"]), result.coverage["tiny"]["pets"]
    (50, 1.0)
    """

    def __init__(
        self,
        outcomes: Mapping[str, Mapping[str, Outcome]],
        protocol: WordProtocol | str,
        summaries: Summaries,
        interrupted: bool = False,
    ) -> None:
        self._outcomes = outcomes
        # A summary is listed before those that it averages.
        self._summaries = summaries
        self._resampled: dict[tuple[str, int, int], dict[str, np.ndarray]] = {}
        self.protocol = protocol
        self.interrupted = interrupted

    def _by_task(self, measure: Any) -> Scores:
        return {
            name: _summarize({task: measure(each) for task, each in tasks.items()}, self._summaries)
            for name, tasks in self._outcomes.items()
        }

    @cached_property
    def scores(self) -> Scores:
        return self._by_task(Outcome.score)

    @cached_property
    def coverage(self) -> Scores:
        return self._by_task(lambda outcome: float(outcome.coverage))

    @cached_property
    def details(self) -> dict[str, Scores]:
        return {
            name: {task: parts for task, each in tasks.items() if (parts := each.details())}
            for name, tasks in self._outcomes.items()
        }

    @property
    def best_params(self) -> dict[str, dict[str, dict[str, object]]]:
        return {
            name: {task: each.best_params for task, each in tasks.items() if each.best_params}
            for name, tasks in self._outcomes.items()
        }

    @property
    def notes(self) -> list[str]:
        tasks_by_note: dict[str, dict[str, None]] = {}
        for tasks in self._outcomes.values():
            for task, outcome in tasks.items():
                if outcome.note:
                    tasks_by_note.setdefault(outcome.note, {})[task] = None
        notes = [f"{', '.join(tasks)}: {note}." for note, tasks in tasks_by_note.items()]
        return ["Interrupted: some scores are missing."] * self.interrupted + notes

    def intervals(
        self,
        baseline: str | None = None,
        *,
        confidence_level: float = 0.95,
        n_resamples: int = 1000,
        random_state: int = 0,
    ) -> dict[str, dict[str, Interval]]:
        """Return bootstrap intervals for the scores, or for their differences from a baseline.

        Differences are paired: every candidate is scored on the same resamples of the test
        items. One whose interval excludes zero is unlikely to be due to the choice of items.
        Clusterings and trained networks are held fixed, so their seed's effect is not included.

        Parameters
        ----------
        baseline : str, default=None
            The candidate whose score is subtracted from each other one's.
        confidence_level : float, default=0.95
            The share of the resamples that lie in the interval.
        n_resamples : int, default=1000
            The number of resamples.
        random_state : int, default=0
            The seed of the resampling.

        Returns
        -------
        intervals : dict of dict of tuple
            ``intervals[name][task]`` has the fields ``value``, ``low`` and ``high``.
        """
        check_option("baseline", baseline, [None, *self.scores])
        check_number("confidence_level", confidence_level, 0, 1, ends="()")
        check_integer("n_resamples", n_resamples)
        check_integer("random_state", random_state, 0)
        ends = [(1 - confidence_level) / 2, (1 + confidence_level) / 2]
        intervals: dict[str, dict[str, Interval]] = {}
        for name, scores in self.scores.items():
            if name == baseline:
                continue
            intervals[name] = {}
            for task, value in scores.items():
                samples = self._resample(name, n_resamples, random_state)[task]
                if baseline is not None:
                    if task not in self.scores[baseline]:
                        continue
                    value -= self.scores[baseline][task]
                    samples = samples - self._resample(baseline, n_resamples, random_state)[task]
                defined = samples[~np.isnan(samples)]
                low, high = np.quantile(defined, ends).tolist() if len(defined) else [math.nan] * 2
                intervals[name][task] = Interval(value, low, high)
        return intervals

    def _resample(self, name: str, n_resamples: int, seed: int) -> dict[str, np.ndarray]:
        key = (name, n_resamples, seed)
        if key not in self._resampled:
            by_task = {
                task: outcome.resample(n_resamples, [seed, zlib.crc32(ascii(task).encode())])
                for task, outcome in self._outcomes[name].items()
            }
            self._resampled[key] = _summarize(by_task, self._summaries)
        return self._resampled[key]

    def to_frame(self, values: str = "scores") -> Any:
        """Return a pandas DataFrame with a row for each candidate and a column for each task.

        Parameters
        ----------
        values : {"scores", "coverage"}, default="scores"
            What the cells hold.

        Returns
        -------
        frame : DataFrame
            Its ``attrs`` hold the protocol and the notes.
        """
        check_option("values", values, ("scores", "coverage"))
        pandas = import_extra("pandas", "pandas", "EvaluationResult.to_frame")
        table = getattr(self, values)
        frame = pandas.DataFrame(list(table.values()), index=list(table), columns=self._columns)
        frame.attrs.update(protocol=self._protocol_line, notes=self.notes)
        return frame

    def to_records(self) -> list[dict[str, Any]]:
        """Return the result in a form that ``json.dump`` accepts.

        Returns
        -------
        records : list of dict
            For each candidate: ``name``, ``protocol``, ``scores``, ``coverage``, ``details`` and
            ``notes``. An undefined score is None.
        """

        def defined(scores: dict[str, float]) -> dict[str, float | None]:
            return {key: None if math.isnan(value) else value for key, value in scores.items()}

        protocol: Any = self.protocol
        if isinstance(protocol, WordProtocol):
            protocol = {"name": protocol.name, **asdict(protocol)}
        return [
            {
                "name": name,
                "protocol": protocol,
                "scores": defined(scores),
                "coverage": self.coverage[name],
                "details": {task: defined(parts) for task, parts in self.details[name].items()},
                "notes": self.notes,
            }
            for name, scores in self.scores.items()
        ]

    def save_report(self, path: PathLike) -> None:
        """Write one self-contained HTML page with the tables, the intervals and plots of them.

        Parameters
        ----------
        path : str or path-like
            The file to write.
        """
        write_report(self, path)

    @property
    def _protocol_line(self) -> str:
        if isinstance(self.protocol, WordProtocol):
            return f"Protocol: {self.protocol.name}, {self.protocol!r}"
        return f"Protocol: {self.protocol}"

    def _rows(self, columns: list[str]) -> list[list[str]]:
        def cell(name: str, task: str) -> str:
            coverage = self.coverage[name].get(task, 1)
            # Rounded down, so that only complete coverage goes unmentioned.
            suffix = f" ({math.floor(100 * coverage + 1e-9)}%)" if coverage < 1 else ""
            return format_number(self.scores[name].get(task)) + suffix

        rows = [[name, *(cell(name, task) for task in columns)] for name in self.scores]
        return [["", *columns], *rows]

    @property
    def _footer(self) -> list[str]:
        legend = "Scores are x100, with the coverage in brackets where it is not complete."
        return [legend, self._protocol_line, *self.notes]

    def __repr__(self) -> str:
        footer = (
            textwrap.fill(printable(line), 100, subsequent_indent="  ") for line in self._footer
        )
        return "\n".join([text_table(self._rows(self._columns)), "", *footer])

    def _repr_html_(self) -> str:
        footer = "<br>".join(map(html.escape, self._footer))
        return f"{html_table(self._rows(self._columns))}<p><small>{footer}</small></p>"
