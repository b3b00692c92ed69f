import pickle

import numpy as np
import pytest
from scipy import stats

from stablenets import stable

P = np.array([1e-12, 0.01, 0.3, 0.5, 0.9, 1 - 1e-6])
CLOSED_FORMS = [
    ((2, 0.3, 1, 3), stats.norm(1, 3 * 2**0.5)),
    ((1, 0, -2, 0.5), stats.cauchy(-2, 0.5)),
    ((0.5, 1, 1, 2), stats.levy(1, 2)),
    ((0.5, -1, 1, 2, "S0"), stats.levy_l(3, 2)),
]


@pytest.mark.parametrize(("parameters", "exact"), CLOSED_FORMS)
def test_every_method_agrees_with_scipys_closed_forms(parameters, exact):
    law = pickle.loads(pickle.dumps(stable.freeze(*parameters)))
    x = exact.ppf(P[1:-1])
    for name in ("pdf", "logpdf", "cdf", "logcdf", "sf", "logsf"):
        np.testing.assert_allclose(getattr(law, name)(x), getattr(exact, name)(x), rtol=1e-9)
    for name in ("ppf", "isf", "interval"):
        np.testing.assert_allclose(getattr(law, name)(P[1:]), getattr(exact, name)(P[1:]), 1e-8)
    np.testing.assert_allclose(law.support(), exact.support())
    np.testing.assert_allclose(law.entropy(), exact.entropy(), rtol=1e-6)


def test_tails_keep_their_digits():
    exact = stats.norm(0, 2**0.5)
    x = np.array([-90, -20, 0, 20, 90])
    np.testing.assert_allclose(stable.logcdf(x, 2), exact.logcdf(x), rtol=1e-9)
    np.testing.assert_allclose(stable.logsf(x, 2), exact.logsf(x), rtol=1e-9)
    for parameters in ((1, 0.7, 1, 3), (1.4, -0.5, 1, 3, "S0")):
        np.testing.assert_allclose(stable.sf(stable.isf(P, *parameters), *parameters), P, 1e-8)


def test_moments():
    assert stable.freeze(2, 0, 1, 3).stats("mvsk") == (1, 18, 0, 0)
    assert stable.freeze(2).moment(6) == pytest.approx(120)
    assert stable.freeze(1.5, 0.5, 1, 2, "S0").stats() == pytest.approx((2, np.inf))
    assert np.isnan(stable.freeze(0.9).mean()) and stable.freeze(1.9).moment(6) == np.inf


@pytest.mark.parametrize("parameters", [(1, 0.8, 1, 5), (1.5, 0.8, 1, 5, "S0")])
def test_it_works_in_scipys_tools(parameters):
    law = stable.freeze(*parameters)
    np.testing.assert_allclose(law.cdf([-3, 9]), stable.cdf([-3, 9], *parameters), rtol=1e-13)
    draws = law.rvs(size=20_000, random_state=0)
    assert stats.kstest(draws, law.cdf).pvalue > 1e-4 > stats.kstest(draws + 0.7, law.cdf).pvalue
    quantiles, ordered = stats.probplot(draws[:2000], dist=law, fit=False)
    assert np.polyfit(quantiles[200:-200], ordered[200:-200], 1)[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("state", [int, np.random.RandomState, np.random.default_rng])
def test_random_state_and_size(state):
    law = stable.freeze(1.5)
    draws = law.rvs((2, 3), random_state=state(1))
    assert draws.shape == (2, 3) and (draws == law.rvs((2, 3), random_state=state(1))).all()
    assert np.ndim(law.rvs(random_state=state(1))) == 0


def test_bad_parameters_are_refused_at_once():
    with pytest.raises(ValueError, match="scale must be positive"):
        stable.freeze(1.5, scale=-1)
