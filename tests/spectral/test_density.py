import numpy as np
import pytest
from same_law import plausible_count
from scipy import integrate, stats

from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import pdf


@pytest.mark.parametrize("alpha", [0.25, 0.5, 1, 1.4, 1.95, 2])
@pytest.mark.parametrize("atoms", [[[0.3, 1.7], [2, -0.1]], [[1, 1], [1, 1 + 2**-24]]])
def test_two_atoms_give_a_product_of_scalar_densities(alpha, atoms):
    weights = np.random.default_rng(0).uniform(-4, 4, (300, 2))
    weights[:20, 0] = 0
    weights[10:40, 1] = 0
    points = weights @ atoms
    exact = pdf(weights, alpha).prod(axis=1) / abs(np.linalg.det(atoms))
    # At small α the density's peak is so narrow that the rounding of the points shows.
    assert SpectralMeasure(alpha, atoms).pdf(points) == pytest.approx(exact, rel=3e-5, abs=0)


def test_evenly_spread_atoms_give_the_isotropic_cauchy_law():
    angles = np.arange(2000) * np.pi / 2000
    measure = SpectralMeasure(1, np.c_[np.cos(angles), np.sin(angles)] * np.pi / 4000)
    points = np.random.default_rng(0).normal(size=(7, 9, 2)) * 5
    exact = (1 + (points**2).sum(axis=-1)) ** -1.5 / (2 * np.pi)
    assert measure.pdf(points) == pytest.approx(exact, rel=1e-4)


def test_three_atoms_give_a_convolution():
    measure = SpectralMeasure(1, [[1, 0], [0, 1], [1, 2]])
    for first, second in [(0, 0), (1.5, -0.7), (20, 40)]:

        def term(s, first=first, second=second):
            return 1 / (
                np.pi**3 * (1 + s**2) * (1 + (first - s) ** 2) * (1 + (second - 2 * s) ** 2)
            )

        exact = integrate.quad(term, -2000, 2000, points=[-9, 0, 9, 20, 50], epsabs=0, limit=200)[0]
        assert measure.pdf([first, second]) == pytest.approx(exact, rel=1e-5)


def test_alpha_two_is_gaussian():
    atoms, points = np.random.default_rng(0).normal(size=(2, 6, 2))
    exact = stats.multivariate_normal(cov=2 * atoms.T @ atoms).pdf(points)
    assert SpectralMeasure(2, atoms).pdf(points) == pytest.approx(exact, rel=1e-12)


@pytest.mark.parametrize("alpha", [0.6, 1.5])
def test_the_density_of_scattered_atoms_integrates_to_the_share_of_draws(alpha):
    measure = SpectralMeasure(alpha, np.random.default_rng(0).random((60, 2)) / 60 ** (1 / alpha))
    middles = (np.arange(200) + 0.5) / 200
    share = measure.pdf(np.stack(np.meshgrid(middles, middles), axis=-1)).mean()
    count = (np.abs(measure.sample(10**6, rng=0) - 0.5) < 0.5).all(axis=1).sum()
    assert plausible_count(count, 10**6, share)
    assert not plausible_count(count, 10**6, 1.025 * share)


def test_far_along_a_ridge_the_density_keeps_its_power():
    measure = SpectralMeasure(1.5, [[1, 1], [0, 1]])
    assert measure.pdf([1e7, 1e7]) == pytest.approx(pdf([1e7, 0], 1.5).prod(), rel=0.02, abs=0)
    assert measure.pdf([[1e300, -1e300], [1e-300, 0]]) == pytest.approx([0, pdf(0, 1.5) ** 2])


def test_one_dimension_takes_points_with_or_without_their_axis():
    measure = SpectralMeasure(1, [[1], [-2]])
    exact = stats.cauchy(scale=3).pdf([0.5, 7])
    assert measure.pdf([0.5, 7]) == pytest.approx(exact)
    assert measure.pdf([[0.5], [7]]) == pytest.approx(exact)
    assert measure.pdf(7) == pytest.approx(exact[1])


@pytest.mark.parametrize("alpha", [0.5, 2])
@pytest.mark.parametrize(
    "atoms", [[[0]], [[0, 0]], [[1, 1], [-3, -3]], [[0, 1], [0, 2]], [[0.1, 0.3], [0.7, 2.1]]]
)
def test_a_degenerate_law_says_that_it_has_no_density(alpha, atoms):
    with pytest.raises(ValueError, match="degenerate and has no density"):
        SpectralMeasure(alpha, atoms).pdf(atoms[0])


def test_too_small_an_alpha_is_refused():
    with pytest.raises(ValueError, match="alpha"):
        SpectralMeasure(0.2, np.eye(2)).pdf([0, 0])
