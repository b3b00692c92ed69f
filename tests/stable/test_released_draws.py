"""Seeded networks are drawn from tables of quantiles, which magnify a change in the last bit."""

import hashlib
import math

import numpy as np
import pytest

from stablenets import Network, stable


def digest(values):
    return hashlib.sha256(np.asarray(values).tobytes()).hexdigest()[:12]


def arithmetic():
    x = np.arange(1, 3000) / 1000
    of_c = [[f(one) for one in x] for f in (math.exp, math.log, math.log1p, math.sin, math.cos)]
    return digest([*of_c, np.exp(x), np.log(x), np.cos(x)])


def quantiles():
    return digest([stable.ppf(np.arange(1, 100) / 128, alpha) for alpha in (0.5, 1, 1.5)])


def draws():
    return digest(Network(1.5, 3).sample([[-0.5], [1]], 30, 500, rng=0))


@pytest.mark.skipif(
    arithmetic() != "30a8fa783f41", reason="this platform's functions round otherwise"
)
@pytest.mark.parametrize(
    ("found", "released"), [(quantiles, "392f4c74ea90"), (draws, "80affb8a1dac")]
)
def test_they_are_those_of_release_0_1_bit_for_bit(found, released):
    assert found() == released
