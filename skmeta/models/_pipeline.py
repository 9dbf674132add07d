"""The pipeline of a model: a union of blocks, and a linear head."""

from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline

from skmeta.blocks import BlockUnion
from skmeta.linear import Features, read_weights


def take_rows(columns: list[Any], is_kept: np.ndarray) -> list[Any]:
    """Return some rows of checked columns."""
    return [
        values[is_kept] if isinstance(values, np.ndarray) else list(compress(values, is_kept))
        for values in columns
    ]


class BlockPipeline(Pipeline):
    """A ``Pipeline`` whose ``fit`` hands the blocks to the head apart, so that it can weigh them.

    A model is fitted through it, so a clone of it fits the same model.
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        """Fit the blocks, and then the head. Rows of weight 0 are left out."""
        union, head = self.steps[0][1], self.steps[-1][1]
        if len(self.steps) != 2 or not (
            isinstance(union, BlockUnion) and hasattr(head, "fit_blocks")
        ):
            return super().fit(X, y, **params)  # a slice, or a pipeline that a user has changed
        sample_weight = params.pop(f"{self.steps[-1][0]}__sample_weight", sample_weight)
        if params:
            raise TypeError(f"fit takes no parameter {next(iter(params))!r}.")
        return self.fit_checked(union.check(X), head.read_targets(y), sample_weight)

    def fit_checked(self, columns: list[Any], targets: Any, sample_weight: Any) -> Self:
        """Fit on columns that the union has checked, and targets that the head has read."""
        (_, union), (_, head) = self.steps
        if len(columns[0]) != len(targets):
            raise ValueError(f"Got {len(columns[0])} texts and {len(targets)} labels.")
        weights = read_weights(sample_weight, len(targets))
        if not (is_used := weights > 0).all():
            columns, targets = take_rows(columns, is_used), targets[is_used]
        matrix = getattr(targets, "matrix", targets).reshape(len(targets), -1)
        matrices = union.learn_matrices(columns, matrix)
        found = zip(matrices, union.transformer_list, union.sources, strict=True)
        blocks = [Features(matrix, block.strength, str(at)) for matrix, (_, block), at in found]
        head.fit_blocks(blocks, targets, weights[is_used], union.groups(columns))
        return self
