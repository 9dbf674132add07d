import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skmeta import load_embedding
from skmeta.neighbors import _brute, _tile, build_index, unit_rows
from skmeta.neighbors._ivf import IVFIndex, _clusters_above


def exact_scores(queries, vectors):
    return (queries.astype(float) @ vectors.astype(float).T).astype(np.float32)


def exact_rows(queries, vectors, k):
    return np.argsort(-exact_scores(queries, vectors), axis=1, kind="stable")[:, :k]


def recall(found, true):
    return np.mean([np.isin(right, got).mean() for got, right in zip(found, true, strict=True)])


def clustered(n_rows, width, spread, n_clusters=10, seed=0):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_clusters, width))
    return unit_rows(
        centres[rng.integers(n_clusters, size=n_rows)] + spread * rng.normal(size=(n_rows, width))
    )


def make_vectors(kind):
    rng = np.random.default_rng(0)
    plain = rng.normal(size=(2100, 37)).astype(np.float32)
    return {
        "plain": plain,
        "near duplicates": clustered(2100, 37, 1e-3),
        "duplicates": plain[rng.integers(5, size=2100)],
        "uneven lengths": plain
        * np.float32(10) ** rng.integers(-6, 6, size=(2100, 1), dtype=np.int8),
        "one large dimension": plain + np.float32([100] + [0] * 36),
        "zeros": plain * (rng.random((2100, 1)) < 0.3),
        "one dimension": plain[:, :1],
    }[kind]


KINDS = [
    "plain",
    "near duplicates",
    "duplicates",
    "uneven lengths",
    "one large dimension",
    "zeros",
    "one dimension",
]


@pytest.fixture(params=["int8", "float32"])
def scanner(request, monkeypatch):
    if request.param == "float32":
        monkeypatch.setattr(_tile, "HAS_INT8", False)
    elif not _tile.HAS_INT8:
        pytest.skip("this processor has neither VNNI nor AVX2")


@pytest.mark.parametrize("k", [1, 50, 5000])
@pytest.mark.parametrize("kind", KINDS)
def test_brute_is_exact_with_ties_to_the_lower_row(scanner, kind, k):
    queries, vectors = np.split(make_vectors(kind), [101])
    scores, rows = build_index(vectors).search(queries, k)
    assert_array_equal(rows, exact_rows(queries, vectors, k))
    assert_allclose(scores, np.take_along_axis(exact_scores(queries, vectors), rows, 1), rtol=1e-6)


@pytest.mark.parametrize("k", [1, 50])
@pytest.mark.parametrize("kind", KINDS)
def test_guessed_floors_change_no_result(scanner, kind, k, monkeypatch):
    queries, vectors = np.split(make_vectors(kind), [101])
    expected = build_index(vectors).search(queries, k)
    monkeypatch.setattr(_brute, "_MIN_SAMPLED", 1)
    index = build_index(vectors)
    assert_array_equal(index.search(queries, k), expected)
    assert index._sample is not None


def test_brute_is_exact_where_the_sample_misleads(scanner):
    vectors, queries = clustered(12_000, 8, 1), clustered(64, 8, 1)
    among = np.arange(len(vectors)) % 7 > 0
    rows = np.flatnonzero(among)
    vectors[rows[:: _brute._SAMPLE_STRIDE]] *= 10
    index, expected = build_index(vectors, among=among), exact_rows(queries, vectors[rows], 50)
    scores, found = index.search(queries, 50)
    assert (index._guess_floors(queries, 50) > scores[:, -1]).all()
    assert_array_equal(found, rows[expected])
    assert pickle.loads(pickle.dumps(index))._sample is None


def test_brute_is_exact_when_each_row_beats_the_last(scanner):
    vectors = np.linspace(0.1, 1, 3000, dtype=np.float32)[:, None] * np.ones(8, np.float32)
    rows = build_index(vectors).search(np.ones((40, 8)), 3)[1]
    assert_array_equal(rows, [[2999, 2998, 2997]] * 40)


def test_brute_is_exact_on_real_vectors(scanner, vectors_home):
    glove = load_embedding(vectors_home / "glove.vec", max_words=20_000)
    queries, vectors = np.split(unit_rows(glove.vectors)[::-1], [300])
    assert_array_equal(
        build_index(vectors).search(queries, 50)[1], exact_rows(queries, vectors, 50)
    )


@pytest.mark.parametrize("width", [2, 3, 63, 64, 65, 300, 1029])
def test_brute_is_exact_where_integer_sums_are_largest(scanner, width):
    rng = np.random.default_rng(width)
    # Rows of equal magnitudes, dense or sparse, meet themselves and their opposites.
    is_used = rng.random((60, width)) < rng.choice([0.05, 0.2, 1], (60, 1))
    signs = np.vstack([np.ones((1, width)), rng.choice([-1, 1], (60, width)) * is_used])
    vectors = np.vstack([signs, -signs] * 5).astype(np.float32)
    rows = build_index(vectors).search(vectors[:122], 7)[1]
    assert_array_equal(rows, exact_rows(vectors[:122], vectors, 7))


@pytest.mark.slow
@pytest.mark.parametrize("feature", ["+avx2", "+avxvnni"])
def test_the_kernels_of_lesser_processors_are_exact(feature):
    better = {"+avx2": {"+avxvnni", "+avx512vnni"}, "+avxvnni": {"+avx512vnni"}}[feature]
    if feature not in _tile._FEATURES or not better & _tile._FEATURES:
        pytest.skip("this processor lacks that kernel, or uses it in the other tests")
    code = f"""
import pickle
import numpy as np
from skmeta.neighbors import _tile, build_index
assert _tile.HAS_INT8 and _tile.PANEL_ROWS == 16 and _tile.HAS_VNNI == {feature != "+avx2"}
x = np.random.default_rng(0).normal(size=(1000, 149)).astype("f4").astype(float)
x[::2] = np.sign(x[::2])
best = np.argsort(-(x @ x.T).astype("f4"), kind="stable")[:, :9]
assert (build_index(x).search(x, 9)[1] == best).all()
index = build_index(x[:, :6].repeat(2, axis=0), algorithm="ivf")
in_float32 = pickle.loads(pickle.dumps(index)).search(x[:30, :6], 50)[1]
assert (index.search(x[:, :6], 50)[1][:30] == in_float32).all()
"""
    target = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": f"+avx,+avx2,+fma,{feature}"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | target, check=True)


@pytest.mark.parametrize("algorithm", ["brute", "ivf"])
def test_result_depends_on_neither_batch_nor_threads_nor_pickling(algorithm, monkeypatch):
    monkeypatch.setattr(IVFIndex, "_block_queries", 128)
    queries, vectors = np.split(clustered(3500, 24, 0.7), [500])
    index = build_index(vectors, algorithm=algorithm, n_jobs=2)
    scores, rows = index.search(queries, 20)
    for other in (
        pickle.loads(pickle.dumps(index)),
        build_index(vectors, algorithm=algorithm, n_jobs=1),
    ):
        for part in slice(7, 8), slice(100, 300):
            assert_array_equal(other.search(queries[part], 20), (scores[part], rows[part]))


def check_recall_among_some(algorithm):
    queries, vectors = np.split(clustered(8400, 24, 0.8, n_clusters=60), [400])
    among = np.arange(len(vectors)) % 4 > 0
    index = build_index(vectors, among=among, algorithm=algorithm, typical_queries=queries[200:])
    scores, rows = index.search(queries[:200], 50)
    assert among[rows].all()
    assert (
        recall(rows, np.flatnonzero(among)[exact_rows(queries[:200], vectors[among], 50)]) >= 0.95
    )
    assert_allclose(
        scores, np.take_along_axis(exact_scores(queries[:200], vectors), rows, 1), atol=1e-6
    )
    assert (np.diff(scores) <= 0).all()
    return index


def count_probes(index, queries, monkeypatch):
    visits, visit = [], index._visit
    with monkeypatch.context() as patch:
        patch.setattr(index, "_visit", lambda *args: visits.append(len(args[2])) or visit(*args))
        index.search(queries, 50)
    return sum(visits) / len(queries)


def test_ivf_reaches_its_recall_from_a_part_of_the_clusters(scanner, monkeypatch):
    index = check_recall_among_some("ivf")
    assert count_probes(index, index.vectors[:200], monkeypatch) < len(index._groups) / 2


def test_ivf_works_harder_where_neighbours_are_scattered(monkeypatch):
    dense = clustered(4000, 24, 0.2, n_clusters=20)
    scattered = unit_rows(np.random.default_rng(1).normal(size=(4000, 24)))
    index = build_index(np.vstack([dense[100:], scattered[100:]]), algorithm="ivf")
    few, many = (count_probes(index, rows[:100], monkeypatch) for rows in (dense, scattered))
    assert 2 * few < many


@pytest.mark.parametrize("k", [1, 10, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_ivf_keeps_its_recall_for_any_vectors_and_k(kind, k):
    queries, vectors = np.split(make_vectors(kind), [101])
    vectors = np.vstack([vectors, -vectors])
    scores = build_index(vectors, algorithm="ivf").search(queries, k)[0]
    assert (scores >= build_index(vectors).search(queries, k)[0][:, -1:]).mean() > 0.9


def test_ivf_calibrated_on_zeros_is_exact():
    queries, vectors = np.split(make_vectors("plain"), [50])
    index = build_index(vectors, algorithm="ivf", typical_queries=0 * queries)
    assert_array_equal(index.search(queries, 9)[1], exact_rows(queries, vectors, 9))


@pytest.mark.parametrize("kind", KINDS)
def test_ivf_chooses_clusters_as_exact_scores_would(scanner, kind, monkeypatch):
    queries, centroids = np.split(make_vectors(kind)[:400], [101])
    queries.flags.writeable = False
    scores, nearest = exact_scores(queries, centroids), exact_rows(queries, centroids, 5)
    floors = np.sort(scores)[:, -40].copy()
    np.put_along_axis(scores, nearest, -np.inf, axis=1)
    monkeypatch.setattr("skmeta.neighbors._ivf._SCORES_PER_BLOCK", 10_000)
    found = _clusters_above(build_index(centroids), queries, floors, nearest)
    assert_array_equal(found, np.nonzero(scores > floors[:, None]))


def test_ivf_finds_k_distinct_rows_even_if_k_exceeds_its_clusters():
    vectors = clustered(1000, 8, 0.01)
    rows = build_index(vectors, algorithm="ivf").search(vectors[:3], 900)[1]
    assert [len(set(found)) for found in rows] == [900] * 3
    assert rows.max() < 1000


@pytest.mark.slow
@pytest.mark.very_slow
def test_nndescent_reaches_its_recall():
    pytest.importorskip("pynndescent")
    check_recall_among_some("nndescent")


@pytest.mark.parametrize("kind", KINDS)
def test_torch_finds_the_best_scores(kind, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr("skmeta.neighbors._torch._TILE_VECTORS", 660)
    queries, vectors = np.split(make_vectors(kind), [101])
    scores, rows = build_index(vectors, device="cpu").search(queries, 20)
    true = exact_scores(queries, vectors)
    tolerance = 2e-6 * np.abs(true).max(axis=1, keepdims=True)
    assert (np.abs(np.take_along_axis(true, rows, 1) + np.sort(-true)[:, :20]) <= tolerance).all()
    assert (np.abs(np.take_along_axis(true, rows, 1) - scores) <= tolerance).all()


def test_torch_halves_its_tiles_when_memory_runs_out(monkeypatch):
    torch = pytest.importorskip("torch")
    queries, vectors = np.split(make_vectors("plain"), [101])
    index = build_index(vectors, device="cpu")
    search_tile = index._search_tile

    def cramped(tile, *args):
        if len(tile) > 30:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return search_tile(tile, *args)

    monkeypatch.setattr(index, "_search_tile", cramped)
    assert_array_equal(index.search(queries, 5)[1], exact_rows(queries, vectors, 5))


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_absent_device(device):
    pytest.importorskip("torch")
    with pytest.raises(ValueError, match=f"device='{device}' is not available"):
        build_index(np.eye(3), device=device)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: build_index([[1, np.nan]]), "Row 0 of the vectors holds NaN"),
        (lambda: build_index([[1, 0], [1e30, 0]]), "Row 1 of the vectors has length 1e"),
        (lambda: build_index([1, 2]), "2-D array"),
        (lambda: build_index([[1]], algorithm="tree"), "got 'tree'"),
        (lambda: build_index([[1]], algorithm="ivf", device="cpu"), "processor only"),
        (lambda: build_index([[1]], among=[0]), "one bool for each"),
        (lambda: build_index([[1]]).search([[1, 2]], 1), "have 2 dimensions"),
        (lambda: build_index([[1]]).search([[np.inf]], 1), "Row 0 of the queries"),
        (lambda: build_index([[1]]).search([[1]], 0), "k must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_nothing_to_search():
    assert build_index(np.empty((0, 2))).search([[1, 2]], 3)[1].shape == (1, 0)
    assert build_index(np.eye(2)).search(np.empty((0, 2)), 3)[1].shape == (0, 2)


@pytest.mark.parametrize("use", [build_index, unit_rows, lambda X: build_index([[1]]).search(X, 1)])
def test_sparse_input_is_named(use):
    with pytest.raises(TypeError, match="got a sparse matrix"):
        use(sparse.csr_array([[1.0]]))
