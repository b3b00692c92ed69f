import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from same_law import follows

from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import cdf

ATOMS = np.array([[1.0, 1, 0], [-0.5, 2, 1], [0, 0, 0], [3, 0.1, -1]])
MASSES = np.array([1, 0.3, 5, 0.02])


@given(alpha=st.floats(0.05, 2), seed=st.integers(0, 999))
def test_the_exponent_is_its_definition(alpha, seed):
    t = np.random.default_rng(seed).normal(size=(2, 5, 3))
    measure, exponent = SpectralMeasure(alpha, ATOMS, MASSES), np.abs(t @ ATOMS.T) ** alpha @ MASSES
    assert measure.exponent(t) == pytest.approx(exponent, rel=1e-12)
    assert measure.scale(t) == pytest.approx(exponent ** (1 / alpha), rel=1e-11)
    assert measure.cf(t[0, 0]) == pytest.approx(np.exp(-exponent[0, 0]), rel=1e-11)
    assert measure.scale_error(t).tolist() == np.zeros((2, 5)).tolist()


@pytest.mark.parametrize("alpha", [0.5, 1.9, 2])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_atoms_only_rescale_the_law(alpha, unit):
    plain, scaled = (SpectralMeasure(alpha, ATOMS * factor, MASSES) for factor in (1, unit))
    assert scaled.scale([1, 2, 3]) / unit == pytest.approx(plain.scale([1, 2, 3]))
    assert scaled.sample(20, rng=0) / unit == pytest.approx(plain.sample(20, rng=0), rel=1e-4)


@pytest.mark.parametrize("alpha", [0.5, 1, 1.7, 2])
def test_projections_of_draws_have_the_stated_scale(alpha):
    measure, t = SpectralMeasure(alpha, ATOMS, MASSES), np.array([1, -1, 0.5])
    values = measure.sample(100_000, rng=0) @ t / measure.scale(t)
    assert follows(values, lambda x: cdf(x, alpha))
    assert not follows(values * 1.08 ** (1 / alpha), lambda x: cdf(x, alpha))


def test_a_projection_is_the_law_of_the_product_and_keeps_the_error():
    measure = SpectralMeasure(1.3, ATOMS, MASSES, "mc", error=lambda t: np.abs(t).sum(axis=-1))
    matrix, t = np.array([[0.5, 0.5, 0], [1, -1, 2]]), np.array([0.3, -2])
    projected = measure.project(matrix)
    assert projected.scale(t) == pytest.approx(measure.scale(t @ matrix))
    assert projected.scale_error(t) == pytest.approx(np.abs(t @ matrix).sum())
    assert (projected.method, measure.project([1, 0, 0]).dimension) == ("mc", 1)


def test_the_law_of_zero():
    measure = SpectralMeasure(1.5, [[0, 0], [1, 2]], [1, 0])
    assert (measure.scale([1, 1]), measure.cf([1, 1])) == (0, 1)
    assert not measure.sample(5, rng=0).any()


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("alpha", lambda _: SpectralMeasure(2.1, ATOMS)),
        ("atoms", lambda _: SpectralMeasure(1, [1, 2])),
        ("atoms", lambda _: SpectralMeasure(1, [[np.nan]])),
        ("masses", lambda _: SpectralMeasure(1, ATOMS, [1, 2])),
        ("masses", lambda _: SpectralMeasure(1, ATOMS, -MASSES)),
        ("t must", lambda measure: measure.scale([1, 2])),
        ("t must", lambda measure: measure.scale_error([1, 2, np.inf])),
        ("size", lambda measure: measure.sample(-1)),
        ("size", lambda measure: measure.sample(10**12)),
        ("rng", lambda measure: measure.sample(1, rng="seed")),
        ("matrix", lambda measure: measure.project(np.eye(2))),
        ("k ≤ 2", lambda measure: measure.pdf([0, 0, 0])),
        ("y must", lambda measure: measure.project(np.eye(3)[:2]).pdf([0, 0, 0])),
    ],
)
def test_bad_arguments_are_named(name, call):
    with pytest.raises(ValueError, match=name):
        call(SpectralMeasure(1.5, ATOMS, MASSES))
