import limit_references as references
import numpy as np
import pytest
from same_law import plausible_count

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers

INPUTS = [-0.5, 1, 3]
DIRECTIONS = np.array([[1, 0, 0], [1, -1, 0], [0.4, 1, -0.7]])


@pytest.mark.parametrize("alpha", [0.6, 1.5])
@pytest.mark.parametrize("activation", ["relu", "leaky_relu", "gelu", "identity"])
def test_depth_two_is_the_limit_of_the_finite_networks_exponent(alpha, activation):
    net = Architecture(alpha, 2, 1.3, 0.7, activation)
    truth = references.log_scaled_scales(net, INPUTS, DIRECTIONS, order=23)
    assert limit_layers(net, INPUTS)[-1].scale(DIRECTIONS) == pytest.approx(truth, rel=1e-3)


def test_a_deep_layer_is_the_tail_of_the_one_before():
    """The hidden exponent is the limit of y P(|t·φ(f)|^α > y), counted here in draws."""
    net, t, level = Architecture(0.8, 4, 1, 0.3, "leaky_relu"), np.array([1, -1, 0]), 300
    *_, before, last = limit_layers(net, INPUTS)
    sizes = np.abs(net.activation.function(before.sample(4 * 10**6, rng=0)) @ t) ** net.alpha
    count, chance = (sizes > level).sum(), last.exponent(t) / level
    assert plausible_count(count, len(sizes), chance)
    assert not plausible_count(count, len(sizes), chance * net.alpha)


def test_the_limit_is_exact_and_its_atoms_do_not_double():
    measure = limit_layers(Architecture(1.5, 40, 2, 1, "leaky_relu"), INPUTS, "mc")[-1]
    assert (measure.method, measure.scale_error([1, 0, 0])) == ("exact", 0)
    assert len(measure.atoms) < 100


def test_a_scale_that_overflows_is_refused():
    with pytest.raises(ValueError, match="overflows"):
        limit_layers(Architecture(1.5, 500, 100, 1, "relu"), INPUTS)
