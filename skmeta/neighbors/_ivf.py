"""Approximate search in an inverted file: only the clusters nearest to a query are scanned."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from skmeta._utils.threads import row_blocks
from skmeta.neighbors._base import unit_rows
from skmeta.neighbors._brute import BruteIndex, Scanner
from skmeta.neighbors._shortlist import Shortlist

_N_ITERATIONS = 6
_TRAINING_ROWS_PER_CLUSTER = 48
N_CALIBRATION_QUERIES = 1024
_N_CALIBRATION_NEIGHBORS = 50
#: The share of the calibration queries' true neighbours that the scanned clusters must hold.
TARGET_RECALL = 0.965


def _sample(array: np.ndarray, size: int, rng: np.random.RandomState) -> np.ndarray:
    return array[np.sort(rng.permutation(len(array))[:size])]


def _spherical_kmeans(
    sample: np.ndarray, n_clusters: int, rng: np.random.RandomState, n_jobs: int | None
) -> np.ndarray:
    """Return unit centroids. Ours assigns by the int8 search, and is the same on any cores."""
    centroids = _sample(sample, n_clusters, rng)
    for _ in range(_N_ITERATIONS):
        nearest = BruteIndex(centroids, n_jobs).search(sample, 1)[1][:, 0]
        members = sparse.csr_array(
            (np.ones(len(sample), np.float32), (nearest, np.arange(len(sample)))),
            shape=(n_clusters, len(sample)),
        )
        centroids = unit_rows(members @ sample)
    return centroids


def _positions_by_label(labels: np.ndarray, n_labels: int) -> list[np.ndarray]:
    ends = np.cumsum(np.bincount(labels, minlength=n_labels))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


class IVFIndex(BruteIndex):
    """Scan as many clusters as ``TARGET_RECALL`` needs on a sample of typical queries."""

    _block_queries = 4096

    def __init__(
        self,
        vectors: ArrayLike,
        typical_queries: np.ndarray | None,
        rng: np.random.RandomState,
        n_jobs: int | None,
        among: np.ndarray | None,
    ) -> None:
        super().__init__(vectors, n_jobs, among)
        n_vectors = len(self.among)
        # A cluster should fill a few of the scanner's panels.
        n_clusters = max(min(int(4 * n_vectors**0.5), n_vectors // 128), 1)
        training_rows = _sample(self.among, n_clusters * _TRAINING_ROWS_PER_CLUSTER, rng)
        centroids = _spherical_kmeans(
            unit_rows(self.vectors[training_rows]), n_clusters, rng, n_jobs
        )
        nearest = BruteIndex(centroids, n_jobs)
        blocks = (self.vectors[self.among[block]] for block in row_blocks(n_vectors, 2**16))
        cluster_of = np.concatenate([nearest.search(block, 1)[1][:, 0] for block in blocks])
        used, cluster_of = np.unique(cluster_of, return_inverse=True)
        self._centroids = BruteIndex(centroids[used], n_jobs)
        self._groups = [self.among[at] for at in _positions_by_label(cluster_of, len(used))]
        self._smallest_first_totals = np.cumsum(np.sort(np.bincount(cluster_of)))
        if typical_queries is None:
            queries = self.vectors[_sample(self.among, N_CALIBRATION_QUERIES, rng)]
        else:
            queries = _sample(typical_queries, N_CALIBRATION_QUERIES, rng)
        self.n_probes = self._calibrate(queries, cluster_of)

    def _calibrate(self, queries: np.ndarray, cluster_of: np.ndarray) -> int:
        exact = BruteIndex(self.vectors, self.n_jobs, self.among)
        neighbors = np.searchsorted(self.among, exact.search(queries, _N_CALIBRATION_NEIGHBORS)[1])
        probe_order = self._centroids.search(queries, len(self._groups))[1]
        turn_of_cluster = np.argsort(probe_order, axis=1)
        turns = np.take_along_axis(turn_of_cluster, cluster_of[neighbors], axis=1)
        return int(np.quantile(turns, TARGET_RECALL, method="higher")) + 1

    def _scan(self, scanner: Scanner, shortlist: Shortlist) -> None:
        enough_for_k = (
            int(np.searchsorted(self._smallest_first_totals, shortlist.best.shape[1])) + 1
        )
        probes = self._centroids.search(shortlist.queries, max(self.n_probes, enough_for_k))[1]
        prepared = scanner.prepare(shortlist.queries)
        # The nearest clusters go first: they raise the floor, so the others offer little.
        for clusters in np.split(probes, [probes.shape[1] // 16], axis=1):
            for cluster, at in enumerate(_positions_by_label(clusters.ravel(), len(self._groups))):
                if len(at):
                    scanner.scan(shortlist, prepared, at // clusters.shape[1], cluster)
