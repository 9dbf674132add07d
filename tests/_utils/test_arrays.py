import numpy as np

from skmeta._utils.arrays import GrowingArray


def test_a_view_stays_valid_while_its_array_grows():
    growing, views = GrowingArray((), np.int64), []
    for start in range(0, 100_000, 1000):
        growing.append(np.arange(start, start + 1000))
        views += [growing.rows] if start % 7000 == 0 else []
    assert all(np.array_equal(view, np.arange(len(view))) for view in views)
    assert np.array_equal(growing.rows, np.arange(100_000))
