import numpy as np
import pandas as pd
import pytest

from stablenets import Network, SpectralMeasure
from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.comparison.agreement import agreement_rows

X = [-0.5, 1]


def table(network, accurate):
    rows = agreement_rows(network, accurate.sample(len(network), rng=1), accurate)
    return pd.DataFrame(rows).set_index("projection")


@pytest.mark.parametrize(("depth", "resolved"), [(10, True), (30, False)])
def test_rounding_is_not_the_effect_of_the_width(depth, resolved):
    net = Network(2, depth, activation="sigmoid")
    rows = table(net.sample(X, 30, 500, rng=0), net.limit(X))
    assert list(rows["resolved"]) == [True, True, True, resolved]
    measured = rows.filter(regex="network|limit|accurate")
    assert (rows["resolved"] == measured.notna().T).all(axis=None)


@pytest.mark.parametrize(("alpha", "resolved"), [(1.5, True), (0.3, False)])
def test_heavy_tails_lose_a_small_difference_sooner(alpha, resolved):
    law = SpectralMeasure(alpha, [[1, 1], [1e-12, 0]])
    assert table(law.sample(5000, rng=0), law).loc["difference", "resolved"] == resolved


@pytest.mark.slow
def test_a_limit_that_the_default_refuses_is_still_compared():
    net, x = Network(0.1, 3), np.array([[-0.5], [1]])
    limit = accurate_limits(net, x, [3], np.random.default_rng(0))[3]
    assert limit.method == "importance"
    assert limit.exponent([1, 0]) == pytest.approx(net.limit(x[:1]).exponent([1]), rel=0.02)
