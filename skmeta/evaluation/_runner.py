"""What all evaluations share: naming the candidates, choosing the tasks, and the main loop."""

import os
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from skmeta._utils.progress import progress_bar
from skmeta.datasets import Benchmark
from skmeta.evaluation._metrics import Outcome
from skmeta.evaluation._protocol import WordProtocol
from skmeta.evaluation._result import EvaluationResult, Summaries
from skmeta.sources import Source
from skmeta.sources._locate import locate


def _path_of(candidate: Any) -> str | None:
    source = candidate.source if isinstance(candidate, Source) else candidate
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def _label(candidate: Any) -> str:
    return Path(_path_of(candidate) or "").name or type(candidate).__name__


def name_candidates(candidates: Any) -> dict[str, Any]:
    """Return a mapping from names, given one, or a list, or a single candidate."""
    if isinstance(candidates, Mapping):
        named = {str(name): candidate for name, candidate in candidates.items()}
    else:
        listed = candidates if isinstance(candidates, list | tuple) else [candidates]
        labels = [_label(candidate) for candidate in listed]
        named = {
            label if labels.count(label) == 1 else f"{label} ({position + 1})": candidate
            for position, (label, candidate) in enumerate(zip(labels, listed, strict=True))
        }
    if not named:
        raise ValueError("There is nothing to evaluate. Pass at least one candidate.")
    return named


def name_sources(sources: Any) -> dict[str, Any]:
    """Return two or more sources by name."""
    named = name_candidates(sources)
    if len(named) < 2:
        raise ValueError(f"At least two sources are needed; got only {list(named)}.")
    return named


def select_tasks(
    tasks: Any, known: Collection[str], summaries: Summaries
) -> dict[str, Benchmark | None]:
    """Return the chosen tasks by name, with the benchmark for those that the user brought."""
    selected: dict[str, Benchmark | None] = {}

    def add(task: Any) -> None:
        if isinstance(task, Benchmark):
            if task.name in summaries or selected.get(task.name, task) is not task:
                raise ValueError(f"The name {task.name!r} is taken. Give the benchmark another.")
            selected[task.name] = task
        elif isinstance(task, str) and task in summaries:
            for member in summaries[task]:
                add(member)
        elif isinstance(task, str) and task in known:
            if selected.setdefault(task, None) is not None:
                raise ValueError(f"The name {task!r} is taken. Give the benchmark another.")
        else:
            raise ValueError(
                f"Unknown task {task!r}. Choose from {', '.join([*summaries, *known])}, or pass "
                "a Benchmark, as skmeta.datasets.load_benchmark makes of your file."
            )

    for task in [tasks] if isinstance(tasks, str | os.PathLike | Benchmark) else tasks:
        add(task)
    if not selected:
        raise ValueError("tasks is empty. Name at least one, or pass None for the whole suite.")
    return selected


def run_suite(
    candidates: Mapping[str, Any],
    outcomes_of: Callable[[Any], Iterator[tuple[str, Outcome]]],
    n_tasks: int,
    protocol: WordProtocol | str,
    summaries: Summaries,
) -> EvaluationResult:
    """Collect each candidate's outcomes, and keep the finished ones if interrupted."""
    for candidate in candidates.values():
        # A mistyped last source must not cost the work on the others.
        if path := _path_of(candidate):
            locate(path, getattr(candidate, "member", None))
    outcomes: dict[str, dict[str, Outcome]] = {}
    with progress_bar(len(candidates) * n_tasks, "Evaluating", "tasks") as bar:
        try:
            for name, candidate in candidates.items():
                bar.set_postfix_str(name, refresh=False)
                for task, outcome in outcomes_of(candidate):
                    outcomes.setdefault(name, {})[task] = outcome
                    bar.update()
        except KeyboardInterrupt:
            if not outcomes:
                raise
            warnings.warn("Interrupted: the result holds the finished tasks only.", stacklevel=3)
            return EvaluationResult(outcomes, protocol, summaries, interrupted=True)
    return EvaluationResult(outcomes, protocol, summaries)
