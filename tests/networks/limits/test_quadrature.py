import limit_references as references
import mpmath
import numpy as np
import pytest
from limit_references import PAPER_INPUTS
from same_law import FALSE_ALARM
from scipy import stats

from stablenets.layers.activations import Activation
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers

DIRECTIONS = references.fan_of_directions(6)
CLIPPED = Activation(lambda s: s.clip(-1, 1))


def limit(net, x):
    return limit_layers(net, x, "quadrature")[-1]


@pytest.mark.parametrize(("alpha", "known"), references.MELLIN_SCALES.items())
def test_the_reference_values(alpha, known):
    net = Architecture(alpha, 10)
    single, pair = limit_layers(net, PAPER_INPUTS[:1]), limit_layers(net, PAPER_INPUTS)
    assert [single[1].scale([1]), single[9].scale([1])] == pytest.approx(known[::2], rel=1e-9)
    assert [*pair[1].scale(np.eye(2)), pair[9].scale([1, 0])] == pytest.approx(known, rel=1e-5)


@pytest.mark.parametrize(
    ("alpha", "x", "activation", "exact"),
    [(1, 0.4, "sigmoid", mpmath.sigmoid), (2, 30, CLIPPED, lambda s: max(-1, min(s, 1)))],
)
def test_one_input_against_mpmath(alpha, x, activation, exact):
    net = Architecture(alpha, 3, 1.7, 0.3, activation)
    measure, truth = limit(net, [x]), references.mpmath_scale(net, x, exact)
    assert abs(measure.scale([1]) - truth) < measure.scale_error([1]) < 1e-9 * truth


@pytest.mark.parametrize(
    ("net", "x"),
    [
        (Architecture(0.5, 2), PAPER_INPUTS),
        (Architecture(0.8, 2, 3, 0.2, "sigmoid"), [0, 2]),
        (Architecture(1.1, 2, 0.5, 2, CLIPPED), [-1, 1]),
        (Architecture(1.5, 2), [1e-6, 2e-6]),
        (Architecture(1.7, 2, 2, 0, "erf"), [-0.3, 1]),
        (Architecture(1.98, 2, 1, 1, np.sin), [2, 1]),
        (Architecture(2, 2, 1, 1, "gelu"), [2, -1]),
    ],
)
def test_depth_two_in_every_direction_against_direct_integration(net, x):
    reach = 18 + net.alpha * max(0, -np.log(np.abs(x).max()))
    truth = references.lattice_scales(net, x, DIRECTIONS, reach=reach)
    assert limit(net, x).scale(DIRECTIONS) == pytest.approx(truth, rel=1e-4, abs=0)


@pytest.mark.parametrize("activation", ["erf", "relu"])
@pytest.mark.parametrize("x", [PAPER_INPUTS, [[1, 0, 2], [-30, 1, 0.5]]])
@pytest.mark.parametrize("sigma_b", [0, 0.6])
def test_alpha_two_gives_the_gaussian_process_kernels(activation, x, sigma_b):
    net = Architecture(2, 6, 0.9, sigma_b, activation)
    truth = references.gaussian_process_scales(net, x, DIRECTIONS)
    assert limit(net, x).scale(DIRECTIONS) == pytest.approx(truth, rel=1e-8)


@pytest.mark.parametrize(
    ("x", "sigma_b"),
    [([1e200, -3e200], 1), ([1e-200, 2e-200], 0), ([1e-30, 1], 0), ([1e6, 1], 1), (np.eye(2), 0)],
)
def test_extreme_pairs_keep_the_scales_of_their_single_inputs(x, sigma_b):
    net, x = Architecture(1.4, 3, 1, sigma_b), np.reshape(x, (2, -1))
    singles = [limit(net, row[None]).scale([1]) for row in x]
    assert limit(net, x).scale(np.eye(2)) == pytest.approx(singles, rel=3e-4, abs=0)


@pytest.mark.parametrize(("alpha", "activation"), [(0.6, "tanh"), (1.5, CLIPPED), (1, np.sin)])
def test_the_error_estimate_covers_the_error_and_is_not_far_above_it(alpha, activation):
    net = Architecture(alpha, 3, 2, 0.5, activation)
    measure = limit(net, PAPER_INPUTS)
    errors = np.abs(measure.scale(np.eye(2)) - [limit(net, [x]).scale([1]) for x in PAPER_INPUTS])
    estimates = measure.scale_error(np.eye(2))
    assert (errors < estimates).all()
    assert estimates.max() < 300 * errors.max()


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.5, 1, 1.5, 2])
def test_the_difference_at_depth_ten_against_brute_force(alpha):
    net, rng = Architecture(alpha, 10), np.random.default_rng(0)
    draws = 1_000_000 if alpha < 1 else 250_000
    runs = [references.brute_force_scales(net, PAPER_INPUTS, draws, rng)[2] for _ in range(24)]
    ours = limit(net, PAPER_INPUTS).scale([1, -1])
    assert stats.ttest_1samp(runs, ours).pvalue > FALSE_ALARM
    assert stats.ttest_1samp(runs, ours * (1.08 if alpha < 1 else 1.03)).pvalue < FALSE_ALARM
