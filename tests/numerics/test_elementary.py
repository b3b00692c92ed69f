import mpmath
import numba
import numpy as np
import pytest

from stablenets.numerics import elementary
from stablenets.numerics.erf import erf
from stablenets.numerics.lanes import load, store

RNG = np.random.default_rng(0)


def on_array(function):
    @numba.njit
    def apply(x):
        out = np.empty_like(x)
        for start in range(0, len(x), 8):
            store(out, start, function(load(x, start, 8)))
        return out

    return apply


@pytest.mark.parametrize(
    ("function", "exact", "x"),
    [
        (elementary.exp, mpmath.exp, np.r_[RNG.uniform(-700, 700, 200), RNG.normal(size=200)]),
        (
            elementary.log,
            mpmath.log,
            np.exp(np.r_[RNG.uniform(-700, 700, 200), RNG.normal(size=200) / 99]),
        ),
        (elementary.sin_pi, mpmath.sinpi, np.r_[RNG.uniform(-0.5, 0.5, 398), 0.5, 1e-20]),
    ],
)
def test_against_mpmath(function, exact, x):
    with mpmath.workdps(30):
        wanted = [float(exact(value)) for value in x]
    np.testing.assert_allclose(on_array(function)(x), wanted, rtol=3e-14)


def test_erf_against_mpmath():
    x = np.r_[np.linspace(-7, 7, 1001), 1e-300, np.inf, -np.inf, np.nan].reshape(5, -1)
    wanted = np.vectorize(lambda value: float(mpmath.erf(value)))(x[:, :-1])
    np.testing.assert_allclose(erf(x)[:, :-1], wanted, rtol=2e-14)
    assert np.isnan(erf(x)[-1, -1])
