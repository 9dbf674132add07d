"""Scan vectors with BLAS, on processors that have no fast int8 product."""

from typing import Any

import numpy as np

from skmeta._utils.compiled import kernel
from skmeta._utils.threads import row_blocks
from skmeta.neighbors._base import row_lengths
from skmeta.neighbors._shortlist import MAX_OFFER, Shortlist, float32_error, make_room

# A tile of scores should still be in cache when it is read.
_TILE_ROWS = 2048


@kernel
def _offer(
    shortlist: Shortlist,
    which: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    errors: np.ndarray,
) -> None:
    floors, sizes, listed, bounds = (
        shortlist.floor,
        shortlist.size,
        shortlist.rows,
        shortlist.bounds,
    )
    for at, query in enumerate(which):
        error = np.float32(errors[query])
        for start in range(0, len(rows), MAX_OFFER):
            run, floor, size = scores[at, start : start + MAX_OFFER], floors[query], sizes[query]
            reached = False
            for lane in range(len(run)):
                reached |= run[lane] + error >= floor
            if not reached:
                continue
            for lane in range(len(run)):
                listed[query, size] = rows[start + lane]
                bounds[query, 0, size], bounds[query, 1, size] = (
                    run[lane] - error,
                    run[lane] + error,
                )
                size += run[lane] + error >= floor
            sizes[query] = size
            if size > listed.shape[1] - MAX_OFFER:
                make_room(shortlist, query)


class Float32Scanner:
    """Offer candidates from groups of rows, by float32 products."""

    def __init__(self, vectors: np.ndarray, groups: list[np.ndarray]) -> None:
        self._vectors = vectors
        self._groups = groups
        self._error = float32_error(vectors.shape[1]) * row_lengths(vectors).max()

    def prepare(self, queries: np.ndarray) -> Any:
        """Return each query's error bound, which ``scan`` takes."""
        return row_lengths(queries) * self._error

    def scan(self, shortlist: Shortlist, prepared: Any, which: np.ndarray, group: int) -> None:
        """Offer the rows of one group, in rising order, to the queries numbered in ``which``."""
        queries = shortlist.queries[which]
        for tile in row_blocks(len(self._groups[group]), _TILE_ROWS):
            rows = self._groups[group][tile]
            is_run = rows[-1] - rows[0] == len(rows) - 1
            vectors = self._vectors[rows[0] : rows[-1] + 1] if is_run else self._vectors[rows]
            _offer(shortlist, which, rows, queries @ vectors.T, prepared)
