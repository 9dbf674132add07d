"""Exact search: every vector is scanned."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from skmeta._utils.locks import ForkSafeLock, postponing_forks
from skmeta._utils.strings import read_only
from skmeta._utils.threads import count_threads, for_each_block, serial_blas
from skmeta.neighbors._base import NeighborIndex, row_lengths
from skmeta.neighbors._float32 import Float32Scanner
from skmeta.neighbors._shortlist import Shortlist, finish_shortlist, start_shortlist

if TYPE_CHECKING:
    from skmeta.neighbors._int8 import Int8Scanner

Scanner: TypeAlias = "Float32Scanner | Int8Scanner"

# For fewer queries, rounding the vectors to int8 takes longer than it saves.
_MIN_INT8_QUERIES = 32
# The neighbours wanted by one block of queries, which bounds the shortlists' memory.
_MAX_BLOCK_NEIGHBORS = 2**18
# Products of two such lengths neither overflow float32 nor lose digits to underflow.
_LENGTH_RANGE = 1e-15, 1e15
# Floors are guessed from one row in so many, if there are at least so many for each neighbour.
_SAMPLE_STRIDE, _MIN_SAMPLED = 31, 128
_DEVIATIONS = 2
_preparing = ForkSafeLock()


def _check_lengths(name: str, matrix: np.ndarray) -> None:
    lengths = row_lengths(matrix)
    bad = np.flatnonzero(
        (lengths > 0) & (lengths < _LENGTH_RANGE[0]) | (lengths > _LENGTH_RANGE[1])
    )
    if len(bad):
        raise ValueError(
            f"Row {bad[0]} of {name} has length {lengths[bad[0]]:.3g}, but float32 search needs "
            f"zero or a length in {_LENGTH_RANGE}. Rescale the vectors first."
        )


class BruteIndex(NeighborIndex):
    """Exact search, in int8 where the processor allows. Ties go to the lower row."""

    _block_queries = 768
    _sample: "BruteIndex | None" = None

    def __init__(
        self, vectors: ArrayLike, n_jobs: int | None = None, among: np.ndarray | None = None
    ) -> None:
        super().__init__(vectors, n_jobs, among)
        _check_lengths("the vectors", self.vectors)
        self._groups = [self.among]
        self._scanner: Scanner | None = None

    def _scanner_for(self, n_queries: int) -> Scanner:
        with postponing_forks():
            from skmeta.neighbors import _int8, _tile  # which import the compiler

        fits_int8 = _tile.HAS_INT8 and self.vectors.shape[1] <= _int8.MAX_WIDTH
        with _preparing:
            if fits_int8 and n_queries >= _MIN_INT8_QUERIES:
                if not isinstance(self._scanner, _int8.Int8Scanner):
                    self._scanner = _int8.Int8Scanner(self.vectors, self._groups, self.n_jobs)
            elif self._scanner is None:
                self._scanner = Float32Scanner(self.vectors, self._groups)
            return self._scanner

    def _search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        floors = np.full(len(queries), -np.inf, np.float32)
        guesses = len(queries) >= _MIN_INT8_QUERIES and len(self.among) >= _MIN_SAMPLED * (k + 20)

        def scan_all(scanner: Scanner, shortlist: Shortlist, numbers: np.ndarray) -> None:
            scanner.scan(shortlist, np.arange(len(numbers)), np.array([0, len(numbers)]))

        def scan_above_guesses(scanner: Scanner, shortlist: Shortlist, numbers: np.ndarray) -> None:
            floors[numbers] = shortlist.floor[:] = self._guess_floors(shortlist.queries, k)
            scan_all(scanner, shortlist, numbers)

        scan = scan_above_guesses if guesses else scan_all
        scores, rows = self._search_in_blocks(queries, k, np.arange(len(queries)), scan)
        # Where k scores reach a guess, no better row was left out. A missing score is NaN.
        if len(missed := np.flatnonzero(~(scores[:, -1] >= floors))):
            again = read_only(queries[missed]), k, np.arange(len(missed)), scan_all
            scores[missed], rows[missed] = self._search_in_blocks(*again)
        return scores, rows

    def _guess_floors(self, queries: np.ndarray, k: int) -> np.ndarray:
        """Return scores that k rows very likely reach, to judge by a sample of the rows.

        A floor that starts from nothing lets several times as many rows onto the shortlist.
        """
        with _preparing:
            if self._sample is None:
                self._sample = BruteIndex(self.vectors[self.among[::_SAMPLE_STRIDE]], 1)
        scores, errors = self._sample._scanner_for(len(queries)).estimate(queries)
        # How many of the top k are in the sample is about a Poisson count.
        expected = k / _SAMPLE_STRIDE
        rank = int(expected + _DEVIATIONS * expected**0.5) + 2
        scores.partition(-rank)
        # The errors are worst cases; a part of them keeps the guess under a crowd of equal rows.
        return scores[:, -rank] - errors / 8

    def _search_in_blocks(
        self,
        queries: np.ndarray,
        k: int,
        order: np.ndarray,
        scan: Callable[[Scanner, Shortlist, np.ndarray], None],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take the queries in ``order``; ``scan`` fills the shortlists of those numbered."""
        _check_lengths("the queries", queries)
        scanner = self._scanner_for(len(queries))
        scores = np.empty((len(queries), k), np.float32)
        rows = np.empty((len(queries), k), np.int64)

        def search_block(block: slice) -> None:
            at = order[block]
            shortlist = start_shortlist(read_only(self.vectors), read_only(queries[at]), k)
            scan(scanner, shortlist, at)
            scores[at], rows[at] = finish_shortlist(shortlist)

        per_thread = max(-(-len(queries) // count_threads(self.n_jobs)), _MIN_INT8_QUERIES)
        block_size = max(min(self._block_queries, per_thread, _MAX_BLOCK_NEIGHBORS // k), 1)
        with serial_blas():
            for_each_block(search_block, len(queries), block_size, self.n_jobs)
        return scores, rows

    def __getstate__(self) -> dict[str, Any]:
        # The scanner suits this processor only, and is quick to make again.
        return {**self.__dict__, "_scanner": None, "_sample": None}
