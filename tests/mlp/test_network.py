import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skmeta._utils.adam import Adam
from skmeta.mlp import _kernels
from skmeta.mlp._network import ACTIVATIONS, Network, cross_entropy, squared_error


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("loss", [cross_entropy, squared_error])
@pytest.mark.parametrize("sizes", [[4, 3], [4, 5, 3], [4, 5, 4, 3]])
def test_the_gradient_with_dropout_matches_finite_differences(activation, loss, sizes):
    rng = np.random.RandomState(0)
    shapes = Network.random(sizes, activation, rng)
    network = Network(
        [rng.normal(size=array.shape) for array in shapes.coefs],
        [rng.normal(size=array.shape) for array in shapes.intercepts],
        activation,
    )
    targets = rng.randint(3, size=9) if loss is cross_entropy else rng.normal(size=(9, 3))
    batch = rng.normal(size=(9, 4)), targets, rng.uniform(size=9), loss, 0.3, 7
    _, by_coefs, by_intercepts = network.gradients(*batch)
    arrays = network.coefs + network.intercepts
    for array, gradient in zip(arrays, by_coefs + by_intercepts, strict=True):
        numerical = np.empty_like(array)
        for place, value in np.ndenumerate(array.copy()):
            array[place] = value + 1e-6
            above = network.gradients(*batch)[0]
            array[place] = value - 1e-6
            numerical[place] = (above - network.gradients(*batch)[0]) / 2e-6
            array[place] = value
        assert_allclose(gradient, numerical, atol=1e-6)


@pytest.mark.parametrize("rate", [0.0, 0.2, 0.5])
def test_dropout_is_unbiased_and_independent(rate):
    dropped = _kernels.drop(np.ones((1000, 200), np.float32), rate, 123)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    is_dropped = dropped == 0
    assert_allclose(is_dropped.mean(axis=0), rate, atol=0.07)
    assert (is_dropped[:, 1:] & is_dropped[:, :-1]).mean() == pytest.approx(rate**2, abs=0.005)
    assert (is_dropped[1:] & is_dropped[:-1]).mean() == pytest.approx(rate**2, abs=0.005)


def test_adam_follows_the_paper_and_spares_absent_features():
    rng = np.random.RandomState(0)
    network = Network.random([3, 2], "relu", rng)
    optimizer, initial = Adam(network.coefs, 0.01, [0.1]), network.coefs[0].copy()
    expected, first, second = initial[1:].astype(float), 0, 0
    for step in range(1, 6):
        gradient = rng.normal(size=(2, 2)).astype(np.float32)
        optimizer.step([gradient], np.array([1, 2]))
        slope = gradient + 0.1 * expected
        first, second = 0.9 * first + 0.1 * slope, 0.999 * second + 0.001 * slope**2
        expected -= 0.01 * first / (1 - 0.9**step) / np.sqrt(second / (1 - 0.999**step))
    assert_allclose(network.coefs[0][1:], expected, atol=1e-6)
    assert_array_equal(network.coefs[0][0], initial[0])
