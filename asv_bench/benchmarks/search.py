"""Neighbour search, on the vectors of the standard build."""

import time
from importlib.util import find_spec

import numpy as np
from sklearn.neighbors import NearestNeighbors

from skmeta import CenterNormalize
from skmeta.neighbors import _tile, build_index

from .common import SCALE, best_time, scaled, source
from .generated import World

K = 50


def queries_and_donors(name="fasttext", other="glove"):
    """Return one source's vectors of the words that the other lacks, and of those it has."""
    table = CenterNormalize().fit_transform(source(name))
    shared = source(other).words.find(table.words) >= 0
    return table.vectors[~shared], table.vectors[shared]


def search(queries, donors, algorithm="brute"):
    index = build_index(donors, algorithm=algorithm, typical_queries=queries[1::2])
    return index.search(queries, K)[1]


def recall(found, queries, donors):
    """Return the share of true neighbours found, on about 1,000 queries that calibrated nothing."""
    sample = slice(None, None, 2 * max(len(queries) // 2000, 1))
    true = search(queries[sample], donors)
    return np.mean(
        [np.isin(right, got).mean() for got, right in zip(found[sample], true, strict=True)]
    )


def faiss_search(queries, donors, recipe="Flat", settings=""):
    import faiss

    index = faiss.index_factory(donors.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    index.train(donors)
    index.add(donors)
    faiss.ParameterSpace().set_index_parameters(index, settings)
    return index.search(queries, K)[1]


class Exact:
    number, repeat, rounds, warmup_time = 1, 3, 1, 0

    def setup(self):
        self.data = queries_and_donors()
        search(self.data[0][:99], self.data[1])

    def _speedup_over(self, peer):
        return best_time(peer, 2) / best_time(lambda: search(*self.data))

    def time_search(self):
        search(*self.data)

    def peakmem_search(self):
        search(*self.data)

    def track_speedup_over_faiss_flat(self):
        return self._speedup_over(lambda: faiss_search(*self.data))

    def track_speedup_over_scikit_learn(self):
        # Euclidean distance is its fastest path, and ranks unit vectors as the cosine does.
        peer = NearestNeighbors(n_neighbors=K, algorithm="brute").fit(self.data[1])
        return self._speedup_over(lambda: peer.kneighbors(self.data[0]))

    def track_seconds_without_int8(self):
        has_int8, _tile.HAS_INT8 = _tile.HAS_INT8, False
        try:
            return best_time(lambda: search(*self.data), 2)
        finally:
            _tile.HAS_INT8 = has_int8


def _faiss_ivf(queries, donors):
    n_lists = max(len(donors) // 128, 1)
    recipe = f"IVF{n_lists},PQ{donors.shape[1] // 2}x4fs,RFlat"
    return faiss_search(queries, donors, recipe, f"nprobe={max(n_lists // 6, 1)},k_factor_rf=4")


APPROXIMATE = {
    "ivf": lambda *data: search(*data, "ivf"),
    "faiss IVF, fast scan, re-ranked": _faiss_ivf,
    "nndescent": lambda *data: search(*data, "nndescent"),
}


class Approximate:
    """With the time to build the index, and after a small search has compiled the code."""

    params = tuple(APPROXIMATE)
    param_names = ("algorithm",)

    def setup_cache(self):
        data, results = queries_and_donors(), {}
        for name, function in APPROXIMATE.items():
            if name == "nndescent" and (SCALE < 1 or not find_spec("pynndescent")):
                results[name] = np.nan, np.nan
                continue
            function(data[0][:99], data[1][:5000])
            start = time.perf_counter()
            found = function(*data)
            results[name] = time.perf_counter() - start, recall(found, *data)
        return results

    def track_seconds(self, results, name):
        return results[name][0]

    def track_recall(self, results, name):
        return results[name][1]


def _ivf_seconds(n_donors):
    donors, queries = np.split(World(2 * n_donors).vectors(np.arange(2 * n_donors)), 2)
    search(queries[:99], donors[:999], "ivf")
    start = time.perf_counter()
    found = search(queries, donors, "ivf")
    return time.perf_counter() - start, recall(found, queries, donors)


class Scaling:
    """As many generated queries as donors, with the time to build the index."""

    def setup_cache(self):
        return {size: _ivf_seconds(scaled(size)) for size in (50_000, 500_000)}

    def track_time_ratio_over_tenfold_size(self, results):
        """n log n would give 12.1, and exact search 100."""
        return results[500_000][0] / results[50_000][0]

    def track_seconds_at_largest(self, results):
        return results[500_000][0]

    def track_lowest_recall(self, results):
        return min(found for _, found in results.values())
