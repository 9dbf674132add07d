"""The sum of the vectors of each text's pieces, at unit length: in NumPy, or compiled.

Both ways add the same numbers in the same order, so a text's row is the same to the last bit.
"""

import math

import numpy as np

from skmeta._utils.compiled import compiling_pays, kernel
from skmeta._utils.strings import read_only
from skmeta._utils.threads import imap_in_threads, row_blocks
from skmeta.embedding import Embedding, storage_of
from skmeta.models._chunk_memo import rows_of_texts
from skmeta.text.pooling import give_unit_length, sum_rows

_CHARACTERS_PER_BLOCK = 2**19
_MIN_COMPILED_TEXTS = 16
_NONE = read_only(np.empty(0, np.float32))


@kernel(_nrt=False)
def _sum_texts(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    scales: np.ndarray,
    center: np.ndarray,
    masses: np.ndarray,
    spare: np.ndarray,
    out: np.ndarray,
) -> None:
    for text in range(len(out)):
        start, stop, total = bounds[text], bounds[text + 1], out[text]
        sum_rows(table, rows[start:stop], scales[start:stop], False, spare, total)
        for at in range(len(center)):
            total[at] -= masses[text] * center[at]
        give_unit_length(total)


class PieceSums:
    """Pools a table's pieces in its first ``width`` columns, less ``center``, by ``weights``."""

    def __init__(
        self,
        embedding: Embedding,
        center: np.ndarray | None,
        weights: np.ndarray | None,
        width: int,
    ) -> None:
        stored = storage_of(embedding)
        assert stored.pieces is not None
        self.pieces, self.weights, self.width = stored.pieces, weights, width
        self.table, self.scales = stored.rows, stored.scales
        self.center = _NONE if center is None else read_only(center[:width])
        if weights is not None:
            self.scales = weights if self.scales is None else weights * self.scales

    def _masses(self, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Return the total weight of the rows between each two bounds."""
        if self.weights is None:
            return np.diff(bounds).astype(np.float32)
        texts = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        return np.bincount(texts, self.weights[rows], len(bounds) - 1).astype(np.float32)

    def _scales_of(self, rows: np.ndarray) -> np.ndarray:
        return _NONE if self.scales is None else self.scales.take(rows)

    def terms(self, rows: np.ndarray) -> np.ndarray:
        """Return what each row adds to a text's sum."""
        vectors = self.table.take(rows, axis=0)[:, : self.width].astype(np.float32, copy=False)
        if self.scales is not None:
            vectors *= self._scales_of(rows)[:, None]
        if len(self.center):
            vectors -= np.outer(self._masses(rows, np.arange(len(rows) + 1)), self.center)
        return vectors

    def _sum_text(self, text: str, total: np.ndarray) -> int:
        rows = self.pieces.of_text(text).astype(np.intp)
        sum_rows.plain(self.table, rows, self._scales_of(rows), False, np.empty(len(total)), total)
        if len(self.center):
            total -= self._masses(rows, np.array([0, len(rows)])) * self.center
        give_unit_length.plain(total)
        return len(rows)

    def __call__(self, texts: list[str], n_jobs: int | None) -> tuple[np.ndarray, int, int]:
        """Return each text's row of unit length, or zeros; and count characters and pieces."""
        out = np.empty((len(texts), self.width), np.float32)
        n_characters = sum(map(len, texts))
        # Three kernels are needed, so a third of the time counts towards this one.
        seconds = (2e-5 * len(texts) + 1e-7 * n_characters) / 3
        if len(texts) < _MIN_COMPILED_TEXTS or not compiling_pays(_sum_texts, seconds):
            return out, n_characters, sum(map(self._sum_text, texts, out))
        return out, n_characters, self._compiled(texts, n_characters, out, n_jobs)

    def _compiled(
        self, texts: list[str], n_characters: int, out: np.ndarray, n_jobs: int | None
    ) -> int:
        def pool(found: tuple[slice, np.ndarray, np.ndarray]) -> int:
            block, rows, bounds = found
            table, scales, masses = self.table, self._scales_of(rows), self._masses(rows, bounds)
            if table.dtype not in (np.int8, np.float32):
                used, positions = np.unique(rows, return_inverse=True)
                table, rows = table[used].astype(np.float32), positions.astype(np.int32)
            arrays = read_only(table), rows, bounds, read_only(scales), self.center, masses
            _sum_texts(*arrays, np.empty(self.width), out[block])
            return len(rows)

        n_blocks = n_characters // _CHARACTERS_PER_BLOCK + 1
        blocks = row_blocks(len(texts), math.ceil(len(texts) / n_blocks))
        # This thread cuts the next block while others sum.
        found = ((block, *rows_of_texts(self.pieces, texts[block])) for block in blocks)
        return sum(imap_in_threads(pool, found, n_jobs if len(blocks) > 1 else 1))
