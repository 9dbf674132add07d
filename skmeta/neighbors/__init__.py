"""Top-k search by inner product over arrays: one interface, several back ends."""

from skmeta.neighbors._base import NeighborIndex, unit_rows
from skmeta.neighbors._build import build_index

__all__ = ["NeighborIndex", "build_index", "unit_rows"]
