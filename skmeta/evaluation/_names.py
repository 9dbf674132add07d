"""The names under which candidates and tasks appear in a result."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from skmeta.sources import Source


def path_of(candidate: Any) -> str | None:
    source = candidate.source if isinstance(candidate, Source) else candidate
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def _label(candidate: Any) -> str:
    return Path(path_of(candidate) or "").name or type(candidate).__name__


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


def pair_name(first: str, second: str) -> str:
    """Return the name of the row for two sources' meta-embedding."""
    return f"{first} + {second}"


class TaskColumns:
    """The columns of a result, which its printout, its report and its plots agree on."""

    scores: Any
    _summaries: Mapping[str, Sequence[str]]

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(task for scores in self.scores.values() for task in scores))

    @property
    def _headline(self) -> list[str]:
        """The summaries, and the tasks that are in none of those shown."""
        shown = [name for name in self._columns if name in self._summaries]
        summed = {member for name in shown for member in self._summaries[name]}
        return [name for name in self._columns if name in shown or name not in summed]
