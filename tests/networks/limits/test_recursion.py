import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.methods import MAX_POINTS, check_method
from stablenets.networks.limits.recursion import limit_layers

METHODS = ("mc", "qmc", "quadrature", "importance")


@pytest.mark.parametrize("method", METHODS)
def test_the_first_layer_is_exact_and_not_divided_by_the_dimension(method):
    (layer,) = limit_layers(Architecture(0.5, 1, 4, 9), [[1, 4], [0, -1]], method)
    assert layer.exponent([[1, 0], [1, 1]]) == pytest.approx([3 + 2 * 3, 18**0.5 + 2 + 12**0.5])
    assert (layer.method, layer.scale_error([1, 0])) == ("exact", 0)


@pytest.mark.parametrize(
    ("x", "alpha", "method"),
    [
        ([1], 0.1, "quadrature"),
        ([1, 2], 0.25, "quadrature"),
        ([1, 2, 1], 1.5, "quadrature"),
        ([1, 2], 0.2, "qmc"),
        ([1, 2, 3], 1.5, "qmc"),
    ],
)
def test_the_default_is_the_most_accurate_method_that_applies(x, alpha, method):
    assert limit_layers(Architecture(alpha, 2), x, points=64, rng=0)[-1].method == method


@pytest.mark.parametrize("method", METHODS)
def test_a_layer_and_its_error_do_not_depend_on_what_else_is_asked(method):
    short, long = (limit_layers(Architecture(1.2, n), [0, 1], method, 50, 7) for n in (2, 3))
    assert short[1].atoms.tobytes() == long[1].atoms.tobytes()
    assert long[2].scale_error([1, -1]) != long[1].scale_error([1, -1])
    assert short[1].scale_error([1, -1]) == long[1].scale_error([1, -1]) > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("alpha", [0.5, 2])
@pytest.mark.parametrize(
    ("x", "sigma_w", "sigma_b", "vanishing"),
    [
        ([0.3, 0.3], 1, 1, [1, -1]),
        ([-2, 2], 1, 0, [1, 1]),
        ([0, 1], 1, 0, [1, 0]),
        ([1, 2], 0, 1, [1, -1]),
        ([1, 2], 0, 0, [1, 3]),
    ],
)
def test_degenerate_limits_stay_on_their_line(method, alpha, x, sigma_w, sigma_b, vanishing):
    net = Architecture(alpha, 3, sigma_w, sigma_b)
    measure = limit_layers(net, x, method, 1000, rng=0)[-1]
    assert measure.scale(vanishing) == 0
    assert not (measure.sample(100, rng=0) @ vanishing).any()
    single = limit_layers(net, x[1:])[-1].scale([1])
    assert measure.scale([0, 1]) == pytest.approx(single, 1e-8 if method == "quadrature" else 0.15)
    with pytest.raises(ValueError, match="no density"):
        measure.pdf([0, 0])


@given(
    alpha=st.floats(0.001, 2),
    sizes=st.lists(st.sampled_from([0, 1e-200, -1e-8, 1, -1, 1e8, 1e250]), min_size=1, max_size=3),
    sigma_b=st.sampled_from([0, 1]),
    activation=st.sampled_from(["tanh", "sigmoid", np.sin, "relu"]),
    method=st.sampled_from(["mc", "qmc", None]),
)
def test_no_setting_gives_nan(alpha, sizes, sigma_b, activation, method):
    net = Architecture(alpha, 3, 1, sigma_b, activation)
    measure = limit_layers(net, sizes, method, 100, rng=0)[-1]
    assert not np.isnan(measure.cf(np.eye(len(sizes)))).any()
    assert not np.isnan(measure.sample(100, rng=0)).any()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("method", ("sobol", 2, 1.5)),
        ("quadrature", ("quadrature", 3, 1.5)),
        ("quadrature", ("quadrature", 2, 0.2)),
        ("points", ("mc", 2, 1.5, 0)),
        ("points", ("qmc", 2, 1.5, 2.5)),
        ("points", ("qmc", 2, 1.5, MAX_POINTS + 1)),
        ("points", ("qmc", 200, 1.5, MAX_POINTS, 10)),
    ],
)
def test_bad_combinations_are_refused(name, arguments):
    with pytest.raises(ValueError, match=name):
        check_method(*arguments)


def test_an_activation_that_is_not_finite_somewhere_is_named():
    net = Architecture(1.5, 2, activation=lambda s: np.where(abs(s - 1.01) < 0.005, np.nan, 1))
    with pytest.raises(ValueError, match="activation is not finite"):
        limit_layers(net, [0, 1])


SCALES = """
import numpy as np
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers
for method, k in [("mc", 3), ("qmc", 2), ("qmc", 40), ("quadrature", 1), ("quadrature", 2)]:
    for alpha in (0.5, 1.5, 2):
        measure = limit_layers(Architecture(alpha, 4), np.linspace(-1, 2, k), method, 2000, 0)[-1]
        print(*measure.scale(np.cos(np.arange(k) * [[1], [np.pi]])).tolist())
"""


def scales_with(**variables):
    command, environment = [sys.executable, "-c", SCALES], os.environ | variables
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    return [float(word) for word in output.split()]


@pytest.mark.slow
def test_threads_change_nothing_and_another_processor_little(tmp_path):
    one, many = (scales_with(OPENBLAS_NUM_THREADS=n, NUMBA_NUM_THREADS=n) for n in "14")
    assert one == many
    other = scales_with(
        NUMBA_CPU_NAME="generic",
        NUMBA_CACHE_DIR=str(tmp_path),
        NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR",
    )
    assert other == pytest.approx(one, rel=1e-4)
