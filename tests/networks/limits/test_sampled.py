from functools import cache

import limit_references as references
import numpy as np
import pytest
from limit_references import MELLIN_SCALES, PAPER_INPUTS
from same_law import FALSE_ALARM
from scipy import stats

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers


@cache
def errors(method, alpha, depth, seeds):
    """Relative errors of the first marginal scale at 1,024 points."""
    net, truth = Architecture(alpha, depth), MELLIN_SCALES[alpha][0 if depth == 2 else 2]
    runs = (limit_layers(net, PAPER_INPUTS, method, 1024, seed)[-1] for seed in range(seeds))
    return np.array([run.scale([1, 0]) for run in runs]) / truth - 1


@pytest.mark.parametrize("method", ["mc", "qmc"])
@pytest.mark.parametrize("alpha", MELLIN_SCALES)
def test_depth_two_is_centred_on_the_reference_values(method, alpha):
    found = errors(method, alpha, 2, 30)
    assert stats.ttest_1samp(found, 0).pvalue > FALSE_ALARM
    assert stats.ttest_1samp(found, 0.015 if method == "mc" else 0.001).pvalue < FALSE_ALARM


@pytest.mark.parametrize("alpha", MELLIN_SCALES)
@pytest.mark.parametrize(
    ("depth", "seeds", "gain"), [(2, 30, 10), pytest.param(10, 150, 3, marks=pytest.mark.slow)]
)
def test_sobol_points_cut_the_error(alpha, depth, seeds, gain):
    mc, qmc = (np.mean(errors(method, alpha, depth, seeds) ** 2) for method in ("mc", "qmc"))
    assert mc > gain**2 * qmc


def test_monte_carlo_is_the_papers_method():
    measure = limit_layers(Architecture(1.5, 3, 2, 0.5), PAPER_INPUTS, "mc", rng=0)[-1]
    assert measure.masses.tolist() == [1] + [1 / 1000] * 1000
    assert measure.atoms[0].tolist() == [0.5, 0.5]
    assert 1.99 < np.abs(measure.atoms).max() <= 2


@pytest.mark.parametrize("method", ["mc", "qmc"])
def test_the_standard_error_is_the_size_of_the_real_error(method):
    """Each ratio of error to estimate is about Student's t with 16 degrees of freedom."""
    net, truth = Architecture(1.5, 3), limit_layers(Architecture(1.5, 3), [1.0])[-1].scale([1])
    x = np.array([[1, 0], [0.3, 0.5]])
    runs = [limit_layers(net, x, method, 64, seed)[-1] for seed in range(60)]
    squares = sum(((run.scale([1, 0]) - truth) / run.scale_error([1, 0])) ** 2 for run in runs)
    low, high = stats.chi2(60, scale=16 / 14).interval(1 - FALSE_ALARM)
    assert low < squares < high
    assert squares / 4 < low and high < 4 * squares


@pytest.mark.parametrize("activation", ["erf", "relu"])
def test_many_inputs_at_alpha_two_give_the_gaussian_process_kernels(activation):
    net, rng = Architecture(2, 4, 0.9, 0.4, activation), np.random.default_rng(0)
    x, t = rng.normal(size=(5, 3)), rng.normal(size=(4, 5))
    measure = limit_layers(net, x, "qmc", rng=0)[-1]
    allowed = stats.t(16).isf(FALSE_ALARM / 8) * measure.scale_error(t)
    truth = references.gaussian_process_scales(net, x, t)
    assert (np.abs(measure.scale(t) - truth) < allowed).all()
    assert (allowed < 0.02 * truth).all()


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.5, 1.5])
def test_pairs_among_many_inputs_agree_with_quadrature(alpha):
    net, x = Architecture(alpha, 4, 1.5, 0.5, "sigmoid"), np.linspace(-2, 2, 24)
    runs = [limit_layers(net, x, points=8192, rng=seed)[-1] for seed in range(24)]
    for first, second in [(3, 4), (0, 23)]:
        truth = limit_layers(net, x[[first, second]])[-1].exponent([1, -1])
        found = [run.exponent(np.eye(24)[first] - np.eye(24)[second]) / truth for run in runs]
        assert stats.ttest_1samp(found, 1).pvalue > FALSE_ALARM
        assert stats.ttest_1samp(found, 1.2).pvalue < FALSE_ALARM
