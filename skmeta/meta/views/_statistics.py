"""Sums over the rows of lazy views, taken block by block."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from skmeta.meta.views._multiview import MultiView, map_blocks, read_rows


def sum_blocks(results: Iterable[tuple[slice, Sequence[Any]]]) -> list[np.ndarray]:
    """Add up each block's terms in float64, in an order that no thread count changes."""
    terms = ([np.asarray(term, np.float64) for term in result] for _, result in results)
    return reduce(lambda left, right: [a + b for a, b in zip(left, right, strict=True)], terms)


def sum_over_rows(
    views: MultiView,
    view: int,
    terms: Callable[[np.ndarray], Sequence[Any]],
    rows: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Sum ``terms(array)`` over blocks of one view's rows; by default, its original ones."""
    rows = np.flatnonzero(views.original[:, view]) if rows is None else rows
    return sum_blocks(
        map_blocks(views, lambda block: terms(read_rows(views, block, [view])[0]), rows)
    )


def count_shared(mask: np.ndarray) -> np.ndarray:
    """Return, for each pair of a mask's columns, the number of rows that have both."""
    columns = np.ascontiguousarray(mask.T)
    return np.array([[np.count_nonzero(left & right) for right in columns] for left in columns])


def principal_axes(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a symmetric matrix's eigenvalues, largest first, and its axes with fixed signs."""
    values, axes = np.linalg.eigh(moments)
    values, axes = values[::-1], axes[:, ::-1]
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(len(values))]
    return np.maximum(values, 0), axes * np.sign(largest)
