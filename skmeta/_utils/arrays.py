"""What NumPy lacks, or does in a way that a server cannot use."""

from typing import Any

import numpy as np


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    """Return ``np.unique(values)``."""
    # Without counts, NumPy 2.4 aborts a process that exits while a daemon thread is in the call.
    return np.unique(values, return_counts=True)[0]


def with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    """Return the array, or a larger one that starts with its rows in use."""
    if used + more <= len(array):
        return array
    larger = np.empty((used + used // 2 + more, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


class GrowingArray:
    """An array that rows are appended to. It is resized in place, so it never exists twice."""

    def __init__(self, row_shape: tuple[int, ...], dtype: Any) -> None:
        self.array = np.empty((0, *row_shape), dtype)
        self.length = 0

    def reserve(self, n_rows: int) -> None:
        """Make room for ``n_rows`` in all."""
        if n_rows <= len(self.array):
            return
        if self.length:
            n_rows = max(n_rows, len(self.array) * 9 // 8)
            self.array.resize((n_rows, *self.array.shape[1:]), refcheck=False)
        else:  # costs no memory until it is written to
            self.array = np.empty((n_rows, *self.array.shape[1:]), self.array.dtype)

    def append(self, rows: np.ndarray) -> None:
        """Add rows at the end."""
        self.reserve(self.length + len(rows))
        self.array[self.length : self.length + len(rows)] = rows
        self.length += len(rows)

    def finish(self) -> np.ndarray:
        """Return the rows, and give the spare room back."""
        self.array.resize((self.length, *self.array.shape[1:]), refcheck=False)
        return self.array
