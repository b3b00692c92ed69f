import ml_dtypes
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from stablenets.stable.draws import rvs
from stablenets.stable.fitting.sample_quadrature import quadrature_nodes
from stablenets.stable.summary import summarise

DRAWS = rvs(1.5, 0.4, size=200_000, rng=0)


def assert_same(one, other):
    for name in ("values", "counts", "low", "high", "zeros", "nonfinite"):
        assert_array_equal(getattr(one, name), getattr(other, name))


@given(st.lists(st.floats(), max_size=20), st.sampled_from([1, 4000]), st.booleans())
def test_every_value_is_accounted_for(values, copies, pruned):
    x = np.tile(np.array(values, float), copies)
    aside = (x == 0) & pruned
    summary, used = summarise(lambda: [x], pruned), np.sort(x[np.isfinite(x) & ~aside])
    assert (summary.zeros, summary.nonfinite) == (aside.sum(), (~np.isfinite(x)).sum())
    assert summary.n == len(used)
    assume(len(summary.values) == len(np.unique(used)) or (summary.low < summary.high).any())
    assert (summary.low.repeat(summary.counts) <= used).all()
    assert (used <= summary.high.repeat(summary.counts)).all()
    assert ((summary.low <= summary.values) & (summary.values <= summary.high)).all()


def test_bins_hold_the_means_of_their_values():
    summary = summarise(lambda: [DRAWS])
    sums = np.add.reduceat(np.sort(DRAWS), np.cumsum(summary.counts) - summary.counts)
    assert_allclose(summary.values, sums / summary.counts, rtol=1e-12, atol=1e-14)
    assert len(summary.values) < 40_000


@pytest.mark.parametrize("size", [1000, 100_000])
def test_chunking_changes_nothing(size):
    x = np.where(DRAWS > 2, 0, DRAWS)[:size]
    assert_same(summarise(lambda: [x]), summarise(lambda: np.array_split(x, 1237)))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_a_narrow_type_gives_the_summary_of_its_float32_copy(dtype):
    x = DRAWS.astype(dtype)
    assert_same(summarise(lambda: [x]), summarise(lambda: [x.astype(np.float32)]))


@pytest.mark.parametrize(
    "x",
    [
        1 + 1e-9 * DRAWS,
        np.sort(rvs(0.3, size=200_000, rng=1)),
        np.r_[1e-20 * DRAWS[:40_000], DRAWS],
        np.r_[np.full(40_000, 1e9) + DRAWS[:40_000], DRAWS],
    ],
    ids=["far from zero", "sorted", "dead filters first", "strays first"],
)
def test_the_bulk_is_finely_binned(x):
    summary = summarise(lambda: [x])
    bulk = (summary.low < summary.high) & (np.abs(summary.values) < 1e6)
    assert summary.counts[bulk].max() < len(x) / 500


def test_condensed_nodes_sum_smooth_functions_like_the_sample():
    s = np.sort(np.arcsinh(DRAWS))
    nodes, weights = quadrature_nodes(s, np.ones(len(s)), 0.35, 5)
    assert len(nodes) < 250
    assert_allclose(weights @ np.log1p(np.sinh(nodes) ** 2), np.log1p(DRAWS**2).sum(), rtol=1e-10)


def test_condensing_keeps_isolated_values():
    s, counts = np.array([-7.0, 0.1, 0.2, 40.0]), np.array([1.0, 5.0, 2.0, 1.0])
    assert_allclose(quadrature_nodes(s, counts, 0.35, 5), (s, counts))
