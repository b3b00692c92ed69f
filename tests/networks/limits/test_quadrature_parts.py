import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stablenets.networks.limits.quadrature.merging import merged_by_direction
from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.networks.limits.quadrature.step import moment_by_quadrature
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import sf


def moment_of(measure, function, growth=0):
    moment = Moment(measure.alpha, function, growth)
    return SpectralMeasure(measure.alpha, *moment_by_quadrature(measure, moment, 1, scattered=True))


def absolute_moment(alpha, power):
    """E |S|^power."""
    ratio = math.gamma(1 - power / alpha) / math.gamma(1 - power / 2)
    return 2**power * math.gamma((1 + power) / 2) * ratio / math.sqrt(math.pi)


@given(alpha=st.floats(0.1, 1.99), growth=st.floats(0, 0.99), log_scale=st.floats(-100, 100))
@settings(max_examples=15)
def test_powers_on_a_line_give_the_known_moments(alpha, growth, log_scale):
    scale = math.exp(log_scale)
    moment = moment_of(SpectralMeasure(alpha, [[scale]]), lambda s: np.abs(s) ** growth, growth)
    exact = scale ** (alpha * growth) * absolute_moment(alpha, alpha * growth)
    assert moment.exponent([1]) == pytest.approx(exact, rel=1e-9, abs=0)


@pytest.mark.parametrize("alpha", [0.3, 1.5, 2])
def test_a_jump_on_a_line_is_found(alpha):
    moment = moment_of(SpectralMeasure(alpha, [[1]]), lambda s: 1.0 * (s > 0.7))
    assert moment.exponent([1]) == pytest.approx(sf(0.7, alpha), rel=1e-9)


@pytest.mark.parametrize(("alpha", "count"), [(0.5, 3), (0.7, 100), (1.3, 30_000), (1.99, 5)])
def test_powers_in_the_plane_give_the_known_moments(alpha, count):
    measure = SpectralMeasure(alpha, np.random.default_rng(0).normal(1, 1, (count, 2)))
    moment = moment_of(measure, lambda s: np.sign(s) * np.abs(s) ** 0.4, 0.4)
    exact = measure.scale(np.eye(2)) ** (0.4 * alpha) * absolute_moment(alpha, 0.4 * alpha)
    assert moment.exponent(np.eye(2)) == pytest.approx(exact, rel=5e-5)


@pytest.mark.parametrize("alpha", [0.5, 1.5])
def test_merging_keeps_the_scale_in_every_direction_of_a_thin_ridge(alpha):
    rng = np.random.default_rng(0)
    offsets = rng.normal(size=100_000) * 10 ** rng.uniform(-9, -3, 100_000)
    measure = SpectralMeasure(alpha, np.c_[np.ones(100_000), 1 + offsets], rng.random(100_000))
    merged = SpectralMeasure(
        alpha, *merged_by_direction(alpha, measure.atoms, measure.masses, 2500)
    )
    t = np.vstack([[[1, -1]], rng.normal(size=(9, 2)), merged.atoms[::50, ::-1] * [1, -1]])
    assert len(merged.atoms) < 3000
    assert merged.scale(t) == pytest.approx(measure.scale(t), rel=3e-4, abs=0)
