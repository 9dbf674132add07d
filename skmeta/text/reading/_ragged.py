"""Lists of numbers that differ in length, in two arrays."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Ragged(NamedTuple):
    """List ``i`` is ``values[bounds[i]:bounds[i + 1]]``."""

    values: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, lists: Iterable[Iterable[int]]) -> "Ragged":
        """Pack lists of numbers that fit in an int32."""
        values, bounds = array("i"), array("q", [0])
        for numbers in lists:
            values.extend(numbers)
            bounds.append(len(values))
        return cls(np.asarray(values), np.asarray(bounds))

    @classmethod
    def with_lengths(cls, values: np.ndarray, lengths: np.ndarray) -> "Ragged":
        """Cut values into lists of the given lengths."""
        bounds = np.zeros(len(lengths) + 1, np.int64)
        np.add.accumulate(lengths, out=bounds[1:])
        return cls(values, bounds)

    @classmethod
    def concatenate(cls, parts: list["Ragged"]) -> "Ragged":
        """Return the lists of one part after another."""
        values = np.concatenate([part.values for part in parts])
        return cls.with_lengths(values, np.concatenate([part.lengths for part in parts]))

    @property
    def lengths(self) -> np.ndarray:
        """The length of each list."""
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def owners(self) -> np.ndarray:
        """For each value, the number of its list."""
        return np.arange(len(self.bounds) - 1).repeat(self.lengths)

    def take(self, numbers: np.ndarray) -> "Ragged":
        """Return the lists with the given numbers, which may repeat."""
        starts = self.bounds.take(numbers)
        lengths = self.bounds[1:].take(numbers) - starts
        bounds = Ragged.with_lengths(starts, lengths).bounds
        places = (starts - bounds[:-1]).repeat(lengths)
        places += np.arange(len(places))
        return Ragged(self.values.take(places), bounds)

    def where(self, is_kept: np.ndarray) -> "Ragged":
        """Return the same lists with only some of their values."""
        return Ragged(self.values[is_kept], np.flatnonzero(is_kept).searchsorted(self.bounds))
