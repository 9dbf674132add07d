"""What NumPy lacks, or does in a way that a server cannot use."""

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
