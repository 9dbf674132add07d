"""The word vectors of several texts, without a copy for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skmeta._utils.arrays import sorted_distinct


class Bag(NamedTuple):
    """The words of one text that have vectors, and a row for each."""

    words: list[str]
    vectors: np.ndarray


@dataclass
class Bags:
    """The vectors of the tokens of several texts. Iterating gives a ``Bag`` for each text."""

    table: np.ndarray  # float32, read-only
    rows: np.ndarray  # of each token in the table
    bounds: np.ndarray  # n_texts + 1 positions in rows
    word_rows: np.ndarray  # of each token in listed, or ~(its position in unlisted)
    listed: Sequence[str]
    unlisted: list[str]  # the distinct words whose vectors are made of their parts

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, texts: slice) -> "Bags":
        if not texts.start and texts.stop >= len(self):
            return self
        bounds = self.bounds[texts.start : texts.stop + 1]
        tokens = slice(bounds[0], bounds[-1])
        rows, word_rows = self.rows[tokens], self.word_rows[tokens]
        return Bags(self.table, rows, bounds - bounds[0], word_rows, self.listed, self.unlisted)

    def __iter__(self) -> Iterator[Bag]:
        for start, stop in pairwise(self.bounds):
            rows = self.word_rows[start:stop].tolist()
            words = [self.listed[row] if row >= 0 else self.unlisted[~row] for row in rows]
            yield Bag(words, self.table[self.rows[start:stop]])

    def without_empty(self) -> "Bags":
        """Return the bags of the texts that have a token."""
        return replace(self, bounds=sorted_distinct(self.bounds))
