"""Choose a search back end."""

import numpy as np
from numpy.typing import ArrayLike

from skmeta._utils.optional import import_extra
from skmeta._utils.validation import check_option
from skmeta.neighbors._base import NeighborIndex, as_matrix
from skmeta.neighbors._brute import BruteIndex

ALGORITHMS = ("brute", "ivf", "nndescent")
# Below this, an approximate index saves nothing and has too little to learn from.
_MIN_APPROXIMATE_VECTORS = 512


def check_search(algorithm: str, device: str | None) -> None:
    """Raise unless the algorithm exists, and can run on the device."""
    check_option("algorithm", algorithm, ALGORITHMS)
    if algorithm == "nndescent" and device is None:
        import_extra("pynndescent", "nndescent", "algorithm='nndescent'")
    if device is not None:
        from skmeta.neighbors._torch import check_device

        if algorithm != "brute":
            raise ValueError(
                f"algorithm={algorithm!r} runs on the processor only. Pass device=None, or "
                f"algorithm='brute' to use device={device!r}."
            )
        check_device(device)


def build_index(
    vectors: ArrayLike,
    *,
    among: ArrayLike | None = None,
    algorithm: str = "brute",
    device: str | None = None,
    typical_queries: ArrayLike | None = None,
    n_jobs: int | None = None,
    random_state: int | np.random.RandomState | None = None,
) -> NeighborIndex:
    """Prepare vectors for search by inner product.

    Parameters
    ----------
    vectors : array-like of shape (n_vectors, width)
        The vectors to search among. For cosines, pass :func:`unit_rows` of them.
    among : array-like of bool of shape (n_vectors,), default=None
        Which vectors may be found, if not all. Several indexes can so share one array.
    algorithm : {"brute", "ivf", "nndescent"}, default="brute"
        ``"brute"`` is exact. ``"ivf"`` scans the nearest clusters only, enough of them to find
        over 95% of the 50 nearest neighbours. ``"nndescent"`` needs the extra of that name.
    device : str, default=None
        A torch device for the exact search, such as ``"cuda"``. None needs no torch.
    typical_queries : array-like of shape (n_queries, width), default=None
        Queries on which ``"ivf"`` measures its recall. By default, some of the vectors.
    n_jobs : int, default=None
        The number of threads. None is every core that this process may use.
    random_state : int or RandomState, default=None
        The seed of an approximate index. None is a fixed seed, so that every run agrees.

    Returns
    -------
    index : NeighborIndex
        An object with a ``search(queries, k)`` method.

    Examples
    --------
    >>> from skmeta.neighbors import build_index
    >>> scores, rows = build_index([[1, 0], [0, 1], [1, 1]]).search([[2, 1]], k=2)
    >>> rows
    array([[2, 0]])
    """
    check_search(algorithm, device)
    vectors = as_matrix(vectors)
    rows = None
    if among is not None:
        among = np.asarray(among)
        if among.dtype != bool or among.shape != (len(vectors),):
            raise ValueError(
                f"among must hold one bool for each of the {len(vectors)} vectors; got "
                f"{among.dtype} of shape {among.shape}."
            )
        rows = np.flatnonzero(among)
    if device is not None:
        from skmeta.neighbors._torch import TorchIndex

        return TorchIndex(vectors, device, rows)
    if algorithm == "brute" or len(vectors if rows is None else rows) < _MIN_APPROXIMATE_VECTORS:
        return BruteIndex(vectors, n_jobs, rows)
    rng = random_state
    if not isinstance(rng, np.random.RandomState):
        rng = np.random.RandomState(rng or 0)
    if algorithm == "ivf":
        from skmeta.neighbors._ivf import IVFIndex

        queries = None if typical_queries is None else as_matrix(typical_queries)
        return IVFIndex(vectors, queries, rng, n_jobs, rows)
    from skmeta.neighbors._nndescent import NNDescentIndex

    return NNDescentIndex(vectors, rng, n_jobs, rows)
