"""Scan vectors in int8, with a proven bound on each score's error.

With q = q' + e and x = x' + f, where the primes are the rounded vectors,
|q.x - q'.x'| = |e.x + q'.f| <= |e| |x| + |q'| |f|. The four lengths are measured, not assumed.
"""

import numpy as np

from skmeta._utils.compiled import kernel, lowest_bit
from skmeta._utils.threads import for_each_block
from skmeta.neighbors._base import dot
from skmeta.neighbors._shortlist import MAX_OFFER, Shortlist, float32_error, make_room
from skmeta.neighbors._tile import (
    HAS_VNNI,
    MAX_CODE,
    MAX_RUN_LENGTH,
    PANEL_ROWS,
    RUN,
    TILE_QUERIES,
    score_tile,
)

#: Wider vectors could overflow the 32-bit sums.
MAX_WIDTH = 32_768
# Rounding moves each of the RUN / 2 codes behind a 16-bit sum by at most a half.
_RUN_LENGTH_BEFORE_ROUNDING = int(MAX_RUN_LENGTH - 0.5 * (RUN / 2) ** 0.5)
# Larger than any number of panels, so that it shares no factor with one.
_PRIME_STRIDE = 2_654_435_761
# So many panels stay in the nearest cache while all queries pass them.
_RUN_PANELS = 64 // PANEL_ROWS


@kernel(fastmath={"reassoc", "nnan", "nsz"})
def _longest_run(vector: np.ndarray) -> float:
    """Return the greatest length of the values that go into one of AVX2's 16-bit sums."""
    longest = 0.0
    for start in range(0, len(vector), RUN):
        run, low, high = vector[start : start + RUN], 0.0, 0.0
        for at in range(len(run)):
            square = np.float64(run[at]) ** 2
            low += 0.0 if at & 2 else square
            high += square if at & 2 else 0.0
        longest = max(longest, low, high)
    return np.sqrt(longest)


@kernel(fastmath={"reassoc", "nnan", "nsz"})
def _quantize(vector: np.ndarray, codes: np.ndarray) -> tuple[float, float, float]:
    """Fill ``codes``; return their scale, the vector's length and the rounding error's length."""
    largest = np.float32(0)
    for at in range(len(vector)):
        largest = max(largest, abs(vector[at]))
    for_runs = 0.0 if HAS_VNNI else _longest_run(vector) / _RUN_LENGTH_BEFORE_ROUNDING
    scale = np.float64(np.float32(max(np.float64(largest) / MAX_CODE, for_runs)))
    inverse = 1 / scale if scale > 0 else 0.0
    squared_error = 0.0
    for at in range(len(vector)):
        code = min(max(np.rint(vector[at] * inverse), -MAX_CODE), MAX_CODE)
        codes[at] = np.int8(code)
        squared_error += (vector[at] - code * scale) ** 2
    return scale, np.sqrt(dot(vector, vector)), np.sqrt(squared_error)


@kernel
def _pack_panels(
    vectors: np.ndarray, rows: np.ndarray, panels: np.ndarray, terms: np.ndarray
) -> None:
    codes = np.zeros(4 * panels.shape[1], np.int8)
    for panel in range(len(panels)):
        for lane in range(PANEL_ROWS):
            row = rows[panel, lane]
            if row < 0:
                continue
            scale, length, error = _quantize(vectors[row], codes)
            terms[panel, 0, lane], terms[panel, 1, lane], terms[panel, 2, lane] = (
                scale,
                length,
                error,
            )
            for step in range(panels.shape[1]):
                for at in range(4):
                    panels[panel, step, lane, at] = codes[4 * step + at] + MAX_CODE


@kernel
def _fill_shifts(codes: np.ndarray, shifts: np.ndarray) -> None:
    """Write where a query's sums start: one int32, or two int16 for each run."""
    if HAS_VNNI:
        shifts[0] = -MAX_CODE * codes.sum()
        return
    for run in range(len(shifts)):
        low = high = 0
        for at in range(run * RUN, min((run + 1) * RUN, len(codes)), 4):
            low -= MAX_CODE * (codes[at] + codes[at + 1])
            high -= MAX_CODE * (codes[at + 2] + codes[at + 3])
        shifts[run] = high << 16 | low & 0xFFFF


@kernel
def _pack_queries(queries: np.ndarray, slack: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    codes = np.zeros((len(queries), (queries.shape[1] + 3) // 4 * 4), np.int8)
    shifts = np.empty((len(queries), 1 if HAS_VNNI else -(-codes.shape[1] // RUN)), np.int32)
    terms = np.empty((len(queries), 3), np.float32)
    for query in range(len(queries)):
        scale, length, error = _quantize(queries[query], codes[query])
        _fill_shifts(codes[query], shifts[query])
        terms[query, 0], terms[query, 1], terms[query, 2] = (
            scale,
            error + slack * length,
            length + error,
        )
    return codes, shifts, terms


@kernel
def _scan_group(
    shortlist: Shortlist,
    packed_queries: tuple[np.ndarray, np.ndarray, np.ndarray],
    which: np.ndarray,
    panels: np.ndarray,
    terms: np.ndarray,
    rows: np.ndarray,
) -> None:
    codes, shifts, query_terms = packed_queries
    floors, sizes, listed, bounds = (
        shortlist.floor,
        shortlist.size,
        shortlist.rows,
        shortlist.bounds,
    )
    padded = np.zeros(len(which) + TILE_QUERIES, np.int64)
    for at in range(len(which)):
        padded[at] = which[at]
    uppers = np.empty((TILE_QUERIES, PANEL_ROWS), np.float32)
    masks = np.empty(TILE_QUERIES, np.int64)
    # Rows are often sorted, by frequency. Striding over them finds a high floor sooner.
    n_runs = -(-len(panels) // _RUN_PANELS)
    for turn in range(n_runs):
        start = turn * _PRIME_STRIDE % n_runs * _RUN_PANELS
        for first in range(0, len(which), TILE_QUERIES):
            real_queries = (1 << min(TILE_QUERIES, len(which) - first)) - 1
            for panel in range(start, min(start + _RUN_PANELS, len(panels))):
                reaching = real_queries & score_tile(
                    panel,
                    first,
                    panels,
                    terms,
                    codes,
                    shifts,
                    query_terms,
                    floors,
                    padded,
                    uppers,
                    masks,
                )
                while reaching:
                    slot = np.uint64(lowest_bit(reaching))
                    reaching &= reaching - 1
                    query, mask = np.uint64(padded[np.uint64(first) + slot]), masks[slot]
                    size = np.uint64(sizes[query])
                    while mask:
                        lane = np.uint64(lowest_bit(mask))
                        mask &= mask - 1
                        error = query_terms[query, 1] * terms[panel, 1, lane]
                        error += query_terms[query, 2] * terms[panel, 2, lane]
                        listed[query, size] = rows[panel, lane]
                        bounds[query, 0, size] = uppers[slot, lane] - error - error
                        bounds[query, 1, size] = uppers[slot, lane]
                        size += np.uint64(1)
                    sizes[query] = size
                    if sizes[query] > listed.shape[1] - MAX_OFFER:
                        make_room(shortlist, np.int64(query))


@kernel
def _scan(
    shortlist: Shortlist,
    packed_queries: tuple[np.ndarray, np.ndarray, np.ndarray],
    visitors: np.ndarray,
    starts: np.ndarray,
    panels: np.ndarray,
    terms: np.ndarray,
    rows: np.ndarray,
    first_panels: np.ndarray,
) -> None:
    for group in range(len(starts) - 1):
        which = visitors[starts[group] : starts[group + 1]]
        if len(which):
            at = slice(first_panels[group], first_panels[group + 1])
            _scan_group(shortlist, packed_queries, which, panels[at], terms[at], rows[at])


@kernel
def _estimate(
    packed_queries: tuple[np.ndarray, np.ndarray, np.ndarray],
    panels: np.ndarray,
    terms: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill in the products of the rounded vectors: the tile's bounds, for errors of zero."""
    codes, shifts, query_terms = packed_queries
    numbers = np.zeros(len(codes) + TILE_QUERIES, np.int64)
    floors, scales = np.zeros(len(codes), np.float32), np.zeros((len(codes), 3), np.float32)
    for query in range(len(codes)):
        numbers[query], scales[query, 0] = query, query_terms[query, 0]
    tile = np.empty((TILE_QUERIES, PANEL_ROWS), np.float32)
    masks = np.empty(TILE_QUERIES, np.int64)
    for first in range(0, len(codes), TILE_QUERIES):
        for panel in range(len(panels)):
            score_tile(
                panel, first, panels, terms, codes, shifts, scales, floors, numbers, tile, masks
            )
            for at in range(min(TILE_QUERIES, len(codes) - first)):
                run = scores[first + at, panel * PANEL_ROWS : (panel + 1) * PANEL_ROWS]
                for lane in range(len(run)):
                    run[lane] = tile[at, lane]


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Return bytes that start on a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].reshape(shape)


class Int8Scanner:
    """Offer candidates from groups of rows, by int8 products."""

    def __init__(self, vectors: np.ndarray, groups: list[np.ndarray], n_jobs: int | None) -> None:
        padded = [np.pad(rows, (0, -len(rows) % PANEL_ROWS), constant_values=-1) for rows in groups]
        self._starts = np.cumsum([0, *map(len, padded)]) // PANEL_ROWS
        self._rows = np.concatenate(padded).astype(np.int32).reshape(-1, PANEL_ROWS)
        n_panels = len(self._rows)
        self._panels = _aligned_zeros((n_panels, (vectors.shape[1] + 3) // 4, PANEL_ROWS, 4))
        # Unused lanes keep NaN, which reaches no floor.
        self._terms = np.full((n_panels, 3, PANEL_ROWS), np.nan, np.float32)
        for_each_block(
            lambda at: _pack_panels(vectors, self._rows[at], self._panels[at], self._terms[at]),
            n_panels,
            256,
            n_jobs,
        )

    def estimate(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return every score with the first group, and a bound on each query's errors."""
        packed = _pack_queries(queries, float32_error(queries.shape[1]))
        at = slice(self._starts[1])
        scores = np.empty((len(queries), np.count_nonzero(self._rows[at] >= 0)), np.float32)
        _estimate(packed, self._panels[at], self._terms[at], scores)
        largest = np.nanmax(self._terms[at, 1:], axis=(0, 2))
        return scores, packed[2][:, 1:] @ largest.astype(np.float64)

    def scan(self, shortlist: Shortlist, visitors: np.ndarray, starts: np.ndarray) -> None:
        """Offer each group g to the queries numbered in ``visitors[starts[g] : starts[g + 1]]``."""
        packed = _pack_queries(shortlist.queries, float32_error(shortlist.queries.shape[1]))
        tables = self._panels, self._terms, self._rows, self._starts
        _scan(shortlist, packed, visitors, starts, *tables)
