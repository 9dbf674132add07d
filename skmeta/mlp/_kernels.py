"""The element-wise steps of training, each compiled into one pass over its data."""

import numpy as np

from skmeta._utils.compiled import kernel


@kernel(inline="always")
def _dropout_factor(seed: int, position: int, rate: float) -> float:
    """Return 0 or 1 / (1 - rate) by a hash of the position, so that loops over it vectorise."""
    bits = np.uint32(np.uint32(seed + position) * np.uint32(0x9E3779B1))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(0x85EBCA6B))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    is_kept = bits >= np.uint32(rate * 0xFFFFFFFF)
    return np.float32(1 / (1 - rate)) if is_kept else np.float32(0)  # type: ignore[return-value]


@kernel
def drop(values: np.ndarray, rate: float, seed: int) -> np.ndarray:
    """Return a copy after inverted dropout. A seed always drops the same positions."""
    flat = values.ravel()
    dropped = np.empty_like(flat)
    for at in range(len(flat)):
        dropped[at] = flat[at] * _dropout_factor(seed, at, rate)
    return dropped.reshape(values.shape)


@kernel
def gather_batch(
    X: np.ndarray, rows: np.ndarray, offset: np.ndarray, factor: np.ndarray, rate: float, seed: int
) -> np.ndarray:
    """Return ``drop((X[rows] - offset) * factor, rate, seed)`` as float32."""
    width = X.shape[1]
    batch = np.empty((len(rows), width), np.float32)
    for position in range(len(rows)):
        sample, out = X[rows[position]], batch[position]
        for at in range(width):
            value = np.float32((sample[at] - offset[at]) * factor[at])
            out[at] = value * _dropout_factor(seed, position * width + at, rate)
    return batch


@kernel
def weighted_moments(X: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> tuple:
    """Return the mean and the standard deviation of each column of ``X[rows]``."""
    # Sums are taken around one sample, so that a constant column has exactly no variance.
    origin = X[rows[0]].astype(np.float64)
    sums, squares = np.zeros(len(origin)), np.zeros(len(origin))
    total = weights.sum()
    for position in range(len(rows)):
        sample, share = X[rows[position]], weights[position] / total
        for at in range(len(origin)):
            difference = sample[at] - origin[at]
            sums[at] += share * difference
            squares[at] += share * difference * difference
    deviations = np.empty(len(origin))
    for at in range(len(origin)):
        deviations[at] = np.sqrt(max(squares[at] - sums[at] ** 2, 0.0))
        sums[at] += origin[at]
    return sums, deviations


@kernel(inline="always")
def _hash_entry(value: float, column: int) -> int:
    bits = np.float64(value).view(np.uint64) + np.uint64(column + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31)) if value != 0 else np.uint64(0)  # type: ignore[return-value]


@kernel
def hash_dense_rows(X: np.ndarray, first_column: int) -> np.ndarray:
    """Return a 64-bit hash of each row: a sum over its entries that are not zero."""
    hashes = np.empty(len(X), np.uint64)
    for row in range(len(X)):
        total = np.uint64(0)
        for column in range(X.shape[1]):
            total += _hash_entry(X[row, column], first_column + column)
        hashes[row] = total
    return hashes


@kernel
def hash_sparse_rows(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray) -> np.ndarray:
    """Return what ``hash_dense_rows`` would, for a CSR matrix."""
    hashes = np.zeros(len(indptr) - 1, np.uint64)
    for row in range(len(hashes)):
        for at in range(indptr[row], indptr[row + 1]):
            hashes[row] += _hash_entry(data[at], indices[at])
    return hashes
