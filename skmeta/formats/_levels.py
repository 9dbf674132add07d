"""Int8 rows that hold at most 16 distinct values, stored two to a byte."""

import numpy as np

from skmeta._utils.threads import row_blocks

N_LEVELS = 16
# A smaller table gains little, and may hold few values by chance.
_MIN_VALUES = 2**20
_ROWS_PER_BLOCK = 2048


def find_levels(codes: np.ndarray) -> np.ndarray | None:
    """Return the sorted values of a table that is worth packing, with the last one repeated."""
    if codes.dtype != np.int8 or codes.size < _MIN_VALUES or codes.shape[1] % 2:
        return None
    counts = np.zeros(256, np.int64)
    for block in row_blocks(len(codes), _ROWS_PER_BLOCK):
        counts += np.bincount(codes[block].view(np.uint8).ravel(), minlength=256)
        if np.count_nonzero(counts) > N_LEVELS:
            return None
    levels = np.sort(np.flatnonzero(counts).astype(np.uint8).view(np.int8))
    return np.pad(levels, (0, N_LEVELS - len(levels)), "edge")


def pack_rows(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return each value's place among the levels; the first of two is in the low four bits."""
    place_of = levels.searchsorted(np.arange(256, dtype=np.uint8).view(np.int8)).astype(np.uint8)
    places = place_of[codes.view(np.uint8)]
    return places[:, ::2] | places[:, 1::2] << 4


def unpack_rows(packed: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return the int8 rows that ``pack_rows`` was given."""
    pair_of = np.stack([np.tile(levels, N_LEVELS), np.repeat(levels, N_LEVELS)], axis=1)
    pairs = np.empty(packed.shape, np.int16)
    for block in row_blocks(len(packed), _ROWS_PER_BLOCK):
        pair_of.view(np.int16).take(packed[block], out=pairs[block], mode="clip")
    return pairs.view(np.int8)
