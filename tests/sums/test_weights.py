"""The weights as the kernel makes them: their quantiles, their tails and their independence."""

from functools import partial

import numba
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from same_law import FALSE_ALARM, follows, plausible_count
from scipy import stats

from stablenets.numerics.streams import draw_key
from stablenets.stable.law import cdf, ppf
from stablenets.sums.weight_tables import TAIL, TOLERANCE, quantiles
from stablenets.sums.weighted_sum import StableSum, stable_sums
from stablenets.sums.weights import _tail_size

KEY = draw_key(0)


def weights(alpha, atoms, draws, indices=range(1), purpose=0):
    """indices × atoms × draws: with the identity for atoms, the sums are the weights."""
    total = StableSum(alpha, np.ones(atoms), 1.0, 0.0, merging=False)
    return total.draw(np.eye(atoms)[None], draws, KEY, purpose, indices)


@numba.njit
def tail_sizes(depths, tail):
    return [_tail_size(depth, tail) for depth in depths]


@given(st.floats(0.45, 2))
@example(0.5)
@example(1.0)
@example(1.99999)
@example(2.0)
def test_quantiles_are_within_tolerance(alpha):
    body, tail = quantiles(alpha)
    rng = np.random.default_rng(0)
    u = np.exp(rng.uniform(np.log(TAIL), -1e-4, 1000)).astype(np.float32)
    t = 1 - u
    top, bottom = (np.polyval(part, t * t / (u * t + u)) for part in np.split(body, 2))
    assert top.dtype == np.float32
    np.testing.assert_allclose(
        t * top / bottom, -ppf(u.astype(float) / 2, alpha), rtol=1.2 * TOLERANCE
    )
    depths = rng.uniform(0, 36.8, 300)
    wanted = -ppf(TAIL / 2 * np.exp(-depths), alpha)
    np.testing.assert_allclose(tail_sizes(depths, tail), wanted, rtol=TOLERANCE)


@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.6, 1, 1.5, 1.95, 2])
def test_law_from_the_centre_to_the_far_tails(alpha):
    draws = weights(alpha, 7, 2**20).ravel()
    assert follows(draws[::25], partial(cdf, alpha=alpha))
    assert not follows(draws[::25], partial(cdf, alpha=alpha * (0.9 if alpha > 1.9 else 0.94)))
    for chance in 1e-2, TAIL / 2, 1e-4, 3e-6:
        bound = -ppf(chance, alpha)
        assert plausible_count(np.sum(draws > bound), draws.size, chance)
        assert plausible_count(np.sum(draws < -bound), draws.size, chance)


def test_very_small_alpha_has_the_same_law_as_the_double_precision_draws():
    from stablenets.stable.draws import rvs

    atoms, masses = np.array([[1.0], [-3.0]]), np.array([0.5, 2.0])
    scale = (0.5 + 2 * 3**0.05) ** 20
    draws = stable_sums(0.05, atoms, masses, 50_000, rng=0)[:, 0]
    assert stats.ks_2samp(draws, rvs(0.05, scale=scale, size=50_000, rng=1)).pvalue > FALSE_ALARM
    assert (
        stats.ks_2samp(draws, rvs(0.05, scale=scale * 9, size=50_000, rng=1)).pvalue < FALSE_ALARM
    )


def independent(first, second, edges, comparisons):
    """χ² on a table of two Cauchy samples, sharing the false-alarm rate among `comparisons`."""
    cells = [np.searchsorted(edges, one.ravel()) for one in (first, second)]
    side = len(edges) + 1
    table = np.bincount(cells[0] * side + cells[1], minlength=side**2).reshape(side, side)
    return stats.chi2_contingency(table).pvalue > FALSE_ALARM / comparisons


def test_neighbouring_weights_are_independent_in_every_way_they_neighbour():
    block = weights(1.0, 4, 64, range(4096))
    edges = stats.cauchy.ppf([0.02, *np.arange(1, 8) / 8, 0.98])
    pairs = [(block[..., 0], block[..., lag]) for lag in (1, 2, 8, 15, 16, 32)]  # lanes and tiles
    pairs += [(block[..., ::2], block[..., 1::2])]  # the halves of a 64-bit word
    pairs += [(block[:, 0], block[:, lag]) for lag in (1, 2, 3)]  # steps of one generator
    pairs += [(block[::2], block[1::2]), (block[::2, 0, 0], block[1::2, 0, 0])]  # networks
    pairs += [(block, weights(1.0, 4, 64, range(4096), purpose=1))]  # layers
    assert all(independent(*pair, edges, len(pairs)) for pair in pairs)
    copied = np.where(np.arange(64) == 0, block[:, 0], block[:, 1])  # one lane in 64
    assert not independent(block[:, 0], copied, edges, len(pairs))


def test_tail_weights_fall_evenly_across_blocks():
    in_tail = np.abs(weights(1.0, 200, 16, range(3000))) > stats.cauchy.isf(TAIL / 2)
    for axes in (0, 1), (0, 2):
        assert stats.chisquare(in_tail.sum(axis=axes)).pvalue > FALSE_ALARM
    per_stream = in_tail.sum(axis=(1, 2))
    dispersion = per_stream.var() / per_stream.mean() * len(per_stream)
    assert FALSE_ALARM < stats.chi2.cdf(dispersion, len(per_stream) - 1) < 1 - FALSE_ALARM
