"""The Adam optimiser (Kingma and Ba, 2015), as one compiled pass over each array."""

from collections.abc import Sequence

import numpy as np

from skmeta._utils.compiled import kernel

BETA_1, BETA_2 = 0.9, 0.999
_EPSILON = 1e-8
# A moment that decays below this is flushed: arithmetic on subnormal numbers is very slow.
_TINY = 1e-30


@kernel(fastmath=True)
def adam_step(
    weights: np.ndarray,
    moments: np.ndarray,
    rows: np.ndarray,
    gradient: np.ndarray,
    step_size: float,
    penalty: float,
) -> None:
    """Update ``weights[rows]`` and their two moments; ``penalty`` scales an L2 term."""
    single = np.float32
    for position in range(len(rows)):
        row, slopes = rows[position], gradient[position]
        values, firsts, seconds = weights[row], moments[0, row], moments[1, row]
        for at in range(len(slopes)):
            slope = slopes[at] + single(penalty) * values[at]
            first = single(BETA_1) * firsts[at] + single(1 - BETA_1) * slope
            second = single(BETA_2) * seconds[at] + single(1 - BETA_2) * slope * slope
            value = values[at] - single(step_size) * first / (np.sqrt(second) + single(_EPSILON))
            firsts[at] = first if abs(first) > single(_TINY) else single(0)
            seconds[at] = second if second > single(_TINY) else single(0)
            values[at] = value if abs(value) > single(_TINY**0.5) else single(0)


class Adam:
    """Update float32 vectors and matrices in place, each with its own L2 penalty, if any."""

    def __init__(
        self,
        arrays: Sequence[np.ndarray],
        learning_rate: float,
        penalties: Sequence[float] | None = None,
    ) -> None:
        self._arrays = [np.atleast_2d(array) for array in arrays]
        self._penalties = [0.0] * len(arrays) if penalties is None else penalties
        self._moments = [np.zeros((2, *array.shape), np.float32) for array in self._arrays]
        self._all_rows = [np.arange(len(array)) for array in self._arrays]
        self._learning_rate = learning_rate
        self._n_steps = 0

    def step(self, gradients: Sequence[np.ndarray], first_rows: np.ndarray | None = None) -> None:
        """Take one step. If ``first_rows`` are given, the first gradient has only those rows."""
        self._n_steps += 1
        first, second = (1 - beta**self._n_steps for beta in (BETA_1, BETA_2))
        step_size = self._learning_rate * second**0.5 / first
        for at, gradient in enumerate(map(np.atleast_2d, gradients)):
            rows = self._all_rows[at] if at or first_rows is None else first_rows
            adam_step(
                self._arrays[at], self._moments[at], rows, gradient, step_size, self._penalties[at]
            )
