"""The density in the plane, in its tails."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate
from spectral.exact_plane import cauchy_density, fourier_density, isotropic_density

from stablenets import Network, SpectralMeasure
from stablenets.spectral.inversion.density import density_function
from stablenets.stable import pdf


def close_to(exact):
    return pytest.approx(exact, rel=0.004, abs=0)


def around_atoms(measure, radii, count=3):
    """At each radius, points on ridges, just beside them, and anywhere."""
    rng = np.random.default_rng(0)
    atoms = rng.choice(measure.atoms[measure.atoms.any(axis=1)], count)
    units = np.r_[atoms, atoms, rng.normal(size=(count, 2))]
    units /= np.hypot(*units.T)[:, None]
    beside = np.repeat([0, 4, 0], count)[:, None] * rng.normal(size=units.shape)
    return np.concatenate([radius * units + beside for radius in radii])


@pytest.mark.parametrize("alpha", [0.25, 0.6, 1, 1.3, 1.7, 1.85, 1.99, 1.9999, 2 - 1e-9])
def test_independent_coordinates_at_every_distance(alpha):
    sizes = np.r_[0, 1e-4, np.arange(1, 16), 30, 100, 1e4, 1e9, 1e20]
    points = np.stack(np.meshgrid(sizes, -sizes), axis=-1)
    atoms = [[1, 0], [0, 1], [0, 0], [0, -1]]
    density = SpectralMeasure(alpha, atoms, [1, 0.5, 1, 0.5]).pdf(points)
    assert density == close_to(pdf(points, alpha).prod(axis=-1))


@given(st.floats(0.25, 1.999), st.floats(-50, 50), st.integers(0, 2**32))
def test_any_two_atoms_at_any_scale(alpha, log_scale, seed):
    rng = np.random.default_rng(seed)
    atoms = rng.normal(size=(2, 2)) * 10**log_scale
    weights = np.c_[10 ** rng.uniform(2.5, 6, 20), rng.standard_cauchy(20) * 5]
    weights = rng.permuted(weights, axis=1)
    exact = pdf(weights, alpha).prod(axis=1) / abs(np.linalg.det(atoms))
    assert SpectralMeasure(alpha, atoms).pdf(weights @ atoms) == close_to(exact)


@pytest.mark.parametrize("alpha", [0.4, 1.5, 1.995])
def test_three_atoms_give_a_convolution(alpha):
    measure = SpectralMeasure(alpha, [[1, 0], [0, 1], [1, 2]], [1, 1, 0.01**alpha])
    for x, y in [(9, -8), (300, 601), (1e4, 3), (-5e3, 7e3)]:
        offsets = np.outer([-1, 1], np.geomspace(1e-6, 1e8, 2000)).ravel()
        s = np.unique(np.add.outer([0, x, y / 2], offsets))
        terms = pdf(s, alpha, scale=0.01) * pdf(x - s, alpha) * pdf(y - 2 * s, alpha)
        assert measure.pdf([x, y]) == close_to(integrate.trapezoid(terms, s))


@pytest.mark.parametrize("alpha", [0.5, 1.5, 1.99])
def test_evenly_spread_atoms_give_the_isotropic_law(alpha):
    angles = np.arange(50_000) * np.pi / 50_000
    atoms = np.c_[np.cos(angles), np.sin(angles)]
    masses = np.full(len(atoms), 1 / (np.abs(atoms[:, 0]) ** alpha).sum())
    radii = np.array([25, 60, 200])
    density = SpectralMeasure(alpha, atoms, masses).pdf(np.outer(radii, [0.6, -0.8]))
    assert density == close_to([isotropic_density(alpha, radius) for radius in radii])


def test_a_real_limit_against_the_closed_form_at_alpha_one():
    limit = Network(1, 3).limit([[-0.5], [1]], method="mc", points=150, rng=0)
    points = around_atoms(limit, [3, 50, 1e3, 1e6, 1e10])
    assert limit.pdf(points) == close_to(cauchy_density(limit.atoms, limit.masses, points))


@pytest.mark.parametrize("alpha", [0.5, 1.5, 1.95])
def test_a_real_limit_against_the_fourier_integral(alpha):
    limit = Network(alpha, 2).limit([[-0.5], [1]], method="mc", points=150, rng=0)
    points = around_atoms(limit, [10, 40], count=2)
    exact = fourier_density(alpha, limit.atoms, limit.masses, points)
    assert limit.pdf(points) == close_to(exact)


def test_a_tiny_law_keeps_a_density_that_a_unit_law_would_lose():
    density = SpectralMeasure(1.5, np.eye(2) * 1e-100).pdf([1e-20, 1e-20])
    assert density == close_to(pdf(1e-20, 1.5, scale=1e-100) ** 2)


def test_a_sketch_has_a_small_absolute_error():
    points = np.random.default_rng(0).standard_cauchy((1000, 2)) ** 5
    sketch = density_function(1.5, np.eye(2), np.ones(2), sketch=True)(points)
    assert sketch == pytest.approx(pdf(points, 1.5).prod(axis=1), rel=0, abs=1e-8)
