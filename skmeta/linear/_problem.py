"""What the solvers solve: one linear machine for each output, on blocks of features.

With a strength ``s[b]`` for each block, and a cost ``c[i]`` for each row, a machine minimises

    intercept ** 2 / 2 + sum(|w[b]| ** 2 / (2 * s[b])) + sum(c[i] * (y[i] - f[i]) ** 2)

which is ridge regression on blocks scaled by ``sqrt(s)``. Under the hinge, ``y`` is 1 or -1 and a
score beyond it costs nothing, which gives ``LinearSVC``'s objective.

Both solvers work on the dual problem, in which ``w[b] = s[b] * X[b].T @ duals``. To find how a
held-out loss changes with all the strengths at once, they solve one more problem, the adjoint:
held-out rows keep the loss's derivatives as their duals, and the rows whose duals were not 0
regress to targets of 0. The product of both solutions' weights in a block gives its derivative.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

#: In the place of a fold: a row that is always fitted on, and one that is not used at all.
NEVER_HELD, UNUSED = -1, -2
#: The violation of optimality that may remain, when comparing settings and in the final fit.
ROUGH, FINE = 0.04, 0.004
MAX_STEPS = 200


class Features(NamedTuple):
    """One block of features, whose rows have a length of about 1."""

    #: Dense or CSR, in float32.
    matrix: Any
    #: Where the search for the block's strength starts.
    strength: float
    #: The blocks of one input column share this. A useless column's strength can go to 0.
    column: Hashable = None


class Problem(NamedTuple):
    """The matrices of the blocks, the targets by row and output, and each row's cost."""

    matrices: list[Any]
    #: Booleans ask for the hinge, and numbers for the squared loss.
    targets: np.ndarray
    costs: np.ndarray

    @property
    def is_hinge(self) -> bool:
        """Whether a score beyond its target costs nothing."""
        return bool(self.targets.dtype == bool)

    def goals(self, outputs: Any) -> np.ndarray:
        """Return the scores at which some outputs aim."""
        targets = self.targets[:, outputs].astype(np.float32)
        return 2 * targets - 1 if self.is_hinge else targets
