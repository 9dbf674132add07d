"""Convert vectors from one type to another."""

from typing import Any

import numpy as np

from skmeta._utils.threads import row_blocks
from skmeta.formats._errors import VectorFileError


def cast(vectors: np.ndarray, dtype: Any) -> np.ndarray:
    """Convert to ``dtype``; what overflows becomes infinite, for the caller to find."""
    with np.errstate(over="ignore", invalid="ignore"):
        return vectors.astype(dtype, copy=False)


def first_non_finite(vectors: np.ndarray) -> int | None:
    """Return the first row that holds NaN or infinity, or None."""
    for block in row_blocks(len(vectors), max(2**20 // vectors.shape[1], 1)):
        finite = np.isfinite(vectors[block])
        if not finite.all():
            return block.start + int(finite.all(axis=1).argmin())
    return None


def convert(name: str, vectors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Return finite vectors in another float type, or raise if they do not fit in it."""
    converted = cast(vectors, dtype)
    if dtype.itemsize < vectors.dtype.itemsize and first_non_finite(converted) is not None:
        raise VectorFileError(f"{name} holds values too large for {dtype}. Pass a wider dtype.")
    return converted


def quantize(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return int8 rows, and the float32 scale of each."""
    codes, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for block in row_blocks(len(vectors), 8192):
        scales[block] = np.abs(vectors[block]).max(axis=1).astype(np.float64) / 127
        divisors = np.where(scales[block] > 0, scales[block], 1)[:, None]
        codes[block] = np.rint(vectors[block] / divisors).clip(-127, 127)
    return codes, scales
