import math
from pathlib import Path
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from stable.exact_law import by_fourier, by_series, by_zolotarev
from stable.hard_points import REGIONS, hard_points, in_a_crowd, relative_error

from stablenets.stable.law import cdf, logpdf, pdf, ppf, sf
from stablenets.stable.parameters import s0_shift

TARGET = 1e-9
alphas = st.floats(0.1, 2) | st.sampled_from([1.0, 1 - 1e-12, 1 + 1e-9, 2 - 1e-13])
betas = st.floats(-1, 1)
points = st.floats(-30, 30) | st.floats(allow_nan=False)


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (sf, (300, 1.7, 0), 8.077186295257e-6),
        (logpdf, (-15, 1.6, 1), -165.020312902691),
        (cdf, (0.004, 1.5, 0), 0.5011494087),
        (pdf, (0.5, 1.004, 0), 0.2548332165422),
        (pdf, (-0.015, 1.025, 0), 0.3150397833582),
        (pdf, (2, 1, 1, 1, 3), 0.0943944412244),
        (cdf, (1, 0.5, 0), 0.7287196873107),
        (ppf, (0, 1.5, 0), -math.inf),
    ],
)
def test_values_that_other_libraries_get_wrong(function, arguments, expected):
    assert_allclose(function(*arguments), expected, rtol=1e-10)


def check_region(region, count, seed):
    for point, exact in hard_points(region, count, seed):
        x, alpha, beta, convention = point
        for function, value in zip((pdf, cdf, sf), exact, strict=True):
            alone = function(x, alpha, beta, parameterization=convention)
            assert relative_error(alone, value) < TARGET, point
            assert relative_error(in_a_crowd(function, *point), value) < TARGET, point


@pytest.mark.parametrize("region", REGIONS)
def test_against_mpmath(region):
    check_region(region, 2, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize("region", REGIONS)
def test_against_mpmath_widely(region):
    check_region(region, 25, seed=2)


@pytest.mark.parametrize(
    ("x", "alpha", "beta", "terms", "digits"),
    [
        (-15, 1.6, 1, 2200, 200),
        (0, 1.3, 0.6, 1, 30),
        (2.5, 1.9, -0.4, 100, 30),
        (0.01, 0.3, 0.9, 120, 40),
        (-1e100, 0.1, 0.5, 8, 30),
        (1e300, 0.8, -0.999, 3, 30),
    ],
)
def test_against_series(x, alpha, beta, terms, digits):
    exact = mp.log(by_series(x, alpha, beta, terms, digits))
    assert abs(logpdf(x, alpha, beta) - exact) < TARGET


@pytest.mark.parametrize(("x", "alpha", "beta"), [(0.7, 1 + 1e-9, 0.6), (-1.5, 1.0, 0.9)])
def test_both_we_and_the_oracle_invert_the_characteristic_function(x, alpha, beta):
    exact = by_fourier(x, alpha, beta)
    assert relative_error(pdf(x, alpha, beta, parameterization="S0"), exact) < TARGET
    assert relative_error(by_zolotarev(x, alpha, beta, "S0")[0], exact) < 1e-12


WIDE = np.geomspace(1e-12, 1e150, 60)
CAUCHY = SimpleNamespace(  # older SciPy's loses its digits in the tails
    pdf=stats.cauchy.pdf,
    cdf=lambda x: np.arctan2(1, -x) / np.pi,
    sf=lambda x: np.arctan2(1, x) / np.pi,
    ppf=lambda p: np.where(p < 0.25, -1 / np.tan(np.pi * p), np.tan(np.pi * (p - 0.5))),
)


@pytest.mark.parametrize(
    ("alpha", "beta", "law", "x"),
    [
        (2, 0.7, stats.norm(scale=math.sqrt(2)), np.linspace(-52, 52, 53)),
        (1, 0, CAUCHY, np.r_[-WIDE, 0, WIDE]),
        (0.5, 1, stats.levy(), np.r_[-1, np.geomspace(1e-3, 1e150, 60)]),
    ],
)
def test_closed_forms(alpha, beta, law, x):
    for ours, theirs in ((pdf, law.pdf), (cdf, law.cdf), (sf, law.sf)):
        assert_allclose(ours(x, alpha, beta), theirs(x), rtol=TARGET)
    p = np.r_[np.geomspace(1e-300, 0.4, 30), 0.5, 0.9, 1 - 1e-6]
    assert_allclose(ppf(p, alpha, beta), law.ppf(p), rtol=TARGET)


def test_a_quantile_next_to_the_median_keeps_its_digits():
    assert_allclose(ppf(0.5 + 2.0**-40, 1), math.tan(math.pi * 2.0**-40), rtol=TARGET)


def test_the_logarithm_outlives_the_density():
    x = np.geomspace(50, 1e150, 40)
    assert_allclose(logpdf(x, 2), -(x**2) / 4 - math.log(4 * math.pi) / 2, rtol=1e-11)
    levy = -x / 2 + 1.5 * np.log(x) - math.log(2 * math.pi) / 2
    assert_allclose(logpdf(1 / x, 0.5, 1), levy, rtol=1e-11)


@pytest.mark.parametrize(("function", "name"), [(pdf, "pdf"), (cdf, "cdf")])
def test_nolans_tables(function, name):
    folder = Path(scipy.__file__).parent / "stats/tests/data/levy_stable"
    x, table, alpha, beta, percentile = np.load(folder / f"stable-Z1-{name}-sample-data.npy").T
    good = (alpha >= 0.2) & ((alpha != 1) | (beta == 0)) & (np.abs(percentile - 0.5) <= 0.4901)
    assert good.sum() > 3000
    assert_allclose(function(x[good], alpha[good], beta[good]), table[good], rtol=TARGET)


@given(points, alphas, betas, st.sampled_from(["S0", "S1"]))
def test_mirror_symmetry_and_complement(x, alpha, beta, convention):
    law, mirrored = (alpha, beta, 0, 1, convention), (alpha, -beta, 0, 1, convention)
    assert_allclose(logpdf(x, *law), logpdf(-x, *mirrored), rtol=1e-11, atol=TARGET)
    assert_allclose(cdf(x, *law), sf(-x, *mirrored), rtol=TARGET)
    assert_allclose(cdf(x, *law) + sf(x, *law), 1, rtol=1e-14)


@given(alphas, betas)
def test_cdf_rises(alpha, beta):
    values = cdf(np.sinh(np.linspace(-12, 12, 101)), alpha, beta, parameterization="S0")
    assert (np.diff(values) >= 0).all()


@given(st.floats(-60, -1e-9), alphas, betas)
def test_ppf_inverts_cdf(log_p, alpha, beta):
    law, p = (alpha, beta, 0, 1, "S0" if alpha > 0.9 else "S1"), math.exp(log_p)
    x = ppf(p, *law)
    assert_allclose([cdf(x, *law), sf(x, *law)], [p, 1 - p], rtol=TARGET)


@given(st.floats(-3, 1e6), betas, st.sampled_from([-1e-13, 1e-13, 2.3e-16]))
def test_s0_is_continuous_at_one(x, beta, nudge):
    beta = abs(beta)
    assert_allclose(pdf(x, 1 + nudge, beta, 0, 1, "S0"), pdf(x, 1, beta, 0, 1, "S0"), rtol=TARGET)


@pytest.mark.parametrize("alpha", [0.4, 1.0, 1.3, 2.0])
def test_the_two_locations_name_one_law(alpha):
    x, shift = np.linspace(-9, 9, 7), s0_shift(alpha, 0.6, 3)
    textbook = 2 / math.pi * math.log(3) if alpha == 1 else math.tan(math.pi * alpha / 2)
    assert_allclose(shift, 1.8 * textbook, atol=1e-15, rtol=1e-14)
    p = cdf(x, alpha, 0.6, 1, 3)
    assert_allclose(cdf(x, alpha, 0.6, 1 + shift, 3, "S0"), p, rtol=TARGET)
    assert_allclose(ppf(p, alpha, 0.6, 1, 3), x, atol=TARGET)


@pytest.mark.parametrize(
    ("alpha", "beta"), [(0.15, 0.5), (0.6, 1), (0.85, -1), (1, 1), (1 + 1e-7, 0.3), (1.9999, 0)]
)
@pytest.mark.parametrize("convention", ["S0", "S1"])
def test_large_arrays_agree_with_small_ones(alpha, beta, convention):
    centre = ppf(0.5, alpha, beta, parameterization=convention)
    x = np.r_[centre + np.linspace(-14, 14, 20_000), [np.nan, np.inf, -np.inf, 0, 1e308] * 40]
    law = (alpha, beta, 0, 1, convention)
    assert_allclose(logpdf(x, *law)[::47], logpdf(x[::47], *law), rtol=1e-10, atol=TARGET / 2)
    assert_allclose(cdf(x, *law)[::47], cdf(x[::47], *law), rtol=TARGET, atol=1e-300)


@pytest.mark.parametrize("function", [pdf, logpdf, cdf, sf, ppf])
def test_everything_broadcasts(function):
    arrays = np.ix_([0.2, 0.9], [0.5, 1.0, 1.7], [-1.0, 0.3], [0.0, 1.0], [1.0, 4.0])
    assert_array_equal(function(*arrays), np.vectorize(function)(*arrays))
    assert isinstance(function(0.5, 1.5), float)
    assert function([], 1.5).shape == (0,)
    assert function(0.5, [[1.5]]).shape == (1, 1)


def test_nan_infinity_and_the_ends_of_the_support():
    x = [-np.inf, np.nan, np.inf]
    for alpha, beta in [(0.5, 1), (1, -1), (1.5, 0), (2, 0)]:
        assert_array_equal(pdf(x, alpha, beta), [0, np.nan, 0])
        assert_array_equal(cdf(x, alpha, beta), [0, np.nan, 1])
    assert_array_equal(ppf([-0.1, np.nan, 1.1, 1], 1.5), [np.nan, np.nan, np.nan, np.inf])
    assert_array_equal(ppf([0, 1], 0.7, 1, loc=3), [3, np.inf])
    assert_array_equal(ppf([0, 1], 0.95, -1, loc=3), [-np.inf, 3])
    assert_array_equal(ppf([0, 1e-300], [1, 0.5], [1, 0]), [-np.inf, -np.inf])
    assert (pdf(3, 0.7, 1, loc=3), cdf(3, 0.7, 1, loc=3), sf(3, 0.7, -1, loc=3)) == (0, 0, 0)


@pytest.mark.parametrize(
    "bad",
    [
        {"alpha": 0.09},
        {"alpha": [1.5, 2.1]},
        {"alpha": np.nan},
        {"beta": -1.01},
        {"loc": np.inf},
        {"scale": 0},
        {"x": "a"},
        {"x": 1j},
        {"beta": [0, 0, 0]},
        {"parameterization": "S2"},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        pdf(**{"x": [0, 1], "alpha": 1.5, **bad})
