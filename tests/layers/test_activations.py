import math

import numpy as np
import pytest

from stablenets import Activation, Network


def softplus(s):
    return np.logaddexp(0, s)


@pytest.mark.parametrize(
    ("function", "growth", "slopes"),
    [(np.sin, 0, (0, 0)), (np.cbrt, 0.5, (0, 0)), (softplus, 1, (0, 1)), (np.abs, 1, (-1, 1))],
)
def test_honest_declarations_pass(function, growth, slopes):
    assert Activation(function, growth).slopes == slopes


@pytest.mark.parametrize(
    ("function", "growth", "cause"),
    [
        (softplus, 0, "grows faster"),
        (np.arcsinh, 0, "grows faster"),
        (np.cbrt, 0.3, "grows faster"),
        (np.square, 1, "grows faster"),
        (lambda s: s * np.arcsinh(s), 1, "grows faster"),
        (lambda s: np.tanh(s) + 1e-9 * s, 0, "grows faster"),
        (np.exp, 1, "not finite"),
        (np.tanh, 1, "no linear asymptotes"),
        (lambda s: s * np.sin(s), 1, "no linear asymptotes"),
        (math.tanh, 0, "NumPy array"),
        (np.square, 2, "growth must"),
    ],
)
def test_false_declarations_are_refused(function, growth, cause):
    with pytest.raises(ValueError, match=cause):
        Activation(function, growth)


def test_a_callable_gives_the_draws_of_its_named_twin():
    for name, own in ("Tanh", np.tanh), ("relu", Activation(lambda s: s.clip(0), growth=1)):
        draws = [
            Network(1.5, 3, activation=one).sample([1, 2], 9, 50, rng=0) for one in (name, own)
        ]
        assert (draws[0] == draws[1]).all()
