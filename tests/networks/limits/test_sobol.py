import numpy as np
import pytest
from same_law import follows

from stablenets.networks.limits.sobol import sobol_points
from stablenets.spectral.leverage import whitened
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import cdf


def assert_stable_along(measure, directions, count):
    points = sobol_points(measure, count, np.random.default_rng(0))
    wrong = (1 + 25 / count**0.5) ** (1 / measure.alpha)
    for t in directions:
        values = points @ t / measure.scale(t)
        assert follows(values, lambda x: cdf(x, measure.alpha))
        assert not follows(values * wrong, lambda x: cdf(x, measure.alpha))


@pytest.mark.parametrize("alpha", [0.3, 1, 1.6, 1.99, 2])
@pytest.mark.parametrize(("count", "k"), [(1, 2), (7, 1), (2, 3), (3, 2), (300, 5)])
def test_points_have_the_law_of_the_measure(alpha, count, k):
    rng = np.random.default_rng(count)
    measure = SpectralMeasure(alpha, rng.normal(size=(count, k)), rng.random(count))
    assert_stable_along(measure, rng.normal(size=(2, k)), 10_000)


@pytest.mark.parametrize("alpha", [0.5, 1.5])
def test_rare_atoms_that_carry_the_difference_are_not_missed(alpha):
    atoms = np.ones((5000, 2))
    atoms[:3, 1] = [0.5, -1, 0.99]
    assert_stable_along(SpectralMeasure(alpha, atoms), [[1, -1], [1, 0]], 30_000)


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.5, 1, 1.5, 1.9])
def test_neighbouring_coordinates_of_a_long_path_have_the_right_difference(alpha):
    """Each atom is a step, so only one in a hundred tells two neighbours apart."""
    atoms = np.sign(np.arange(100) - np.random.default_rng(0).uniform(0, 99, (2000, 1)))
    differences = np.diff(np.eye(100), axis=0)[[3, 50, 97]]
    assert_stable_along(SpectralMeasure(alpha, atoms), differences, 100_000)


def test_whitening_finds_the_rank_and_keeps_a_thin_direction():
    rng = np.random.default_rng(0)
    first, second, weights = rng.random((3, 50))
    rows = np.c_[first, first + 1e-9 * second, -first, 0 * first]
    coordinates, root = whitened(rows, weights)
    assert coordinates.T * weights @ coordinates == pytest.approx(np.eye(2), abs=1e-6)
    assert coordinates @ root @ [-1, 1, 0, 0] == pytest.approx(1e-9 * second, abs=1e-15)


@pytest.mark.parametrize("alpha", [0.1, 1, 1.999])
def test_points_on_a_line_fall_one_in_each_equal_share(alpha):
    points = sobol_points(SpectralMeasure(alpha, [[1]]), 4096, np.random.default_rng(0))
    assert np.floor(np.sort(cdf(points[:, 0], alpha)) * 4096).tolist() == list(range(4096))
