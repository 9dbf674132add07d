import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from skmeta.linear import Features, RidgeHead


def make_data(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = np.float32(rng.normal(0, 0.3, (n_rows, 10)))
    return X, 100 + X[:, :2] * [30, 0.1] + rng.normal(0, [3, 0.01], (n_rows, 2))


@pytest.mark.parametrize("n_rows", [300, 1200])
def test_a_given_alpha_is_that_of_ridge(n_rows):
    X, y = make_data(n_rows)
    weights = np.random.default_rng(1).uniform(1, 5, n_rows)
    ours, theirs = (model(50.0).fit(X, y, weights) for model in (RidgeHead, Ridge))
    assert ours.alpha_ == pytest.approx(50)
    assert_allclose((ours.predict(X) - theirs.predict(X)) / y.std(axis=0), 0, atol=0.02)


@pytest.mark.parametrize("targets", [0, [0], [0, 1]])
def test_predictions_have_the_shape_of_the_targets(targets):
    (X, y), (new_X, new_y) = make_data(200), make_data(200, 1)
    head = RidgeHead()
    held = head.fit_blocks([Features(X, 1)], head.read_targets(y[:, targets]), np.ones(200))
    assert head.predict(new_X).shape == held.scores.shape == y[:, targets].shape
    assert head.score(new_X, new_y[:, targets]) > 0.85
    assert 0.85 < r2_score(y[held.rows][:, targets], held.scores) < head.score(X, y[:, targets])


@pytest.mark.parametrize("n_rows", [300, 1200])
def test_dozens_of_useless_columns_cost_next_to_nothing(n_rows):
    X, y = make_data(2 * n_rows)
    rng, y = np.random.default_rng(2), y[:, 0]
    noise = [
        sparse.csr_matrix(np.eye(40, dtype="f")[rng.integers(40, size=len(X))]) for _ in range(24)
    ]
    head, matrices = RidgeHead(), [*noise[:5], X, *noise[5:]]
    blocks = [Features(matrix[:n_rows], 0.5, at) for at, matrix in enumerate(matrices)]
    head.fit_blocks(blocks, y[:n_rows], np.ones(n_rows))
    alone = RidgeHead().fit(X[:n_rows], y[:n_rows]).score(X[n_rows:], y[n_rows:])
    assert head.score(sparse.hstack(matrices, "csr")[n_rows:], y[n_rows:]) > alone - 0.01
    assert np.mean(head.block_weights_ == 0) > 0.5


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y"),
        ([2, 2, 2], r"y is constant \(2\)"),
        ([[1, 5], [2, 5], [3, 5]], "Column 1 of y is constant"),
        ([1, None, 3], "position 1 is missing"),
        (np.array([1, 2, np.inf]), "position 2 is missing or infinite"),
        (np.ma.array([1, 2, 3], mask=[1, 0, 0]), "position 0 is missing"),
        (["1", "2", "3"], "must hold numbers.*got '1'"),
        ([[1], [2, 3], [4]], "equally many"),
        (np.arange(3).astype("datetime64[ns]"), "must hold numbers"),
        (np.arange(3).astype("timedelta64[s]"), "must hold numbers"),
        (np.ones((3, 1, 1)), "got shape"),
        ([1, 2], "3 texts and 2 targets"),
    ],
)
def test_bad_targets(y, message):
    with pytest.raises(ValueError, match=message):
        RidgeHead().fit(np.eye(3), y)
