"""Each layer against plain NumPy: in law when narrow, and in scale when wide."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from plain_layers import plain_layers
from same_law import FALSE_ALARM, follows, same_law
from scipy import stats

from stablenets import Network, stable
from stablenets.layers import Conv, Dense, Flatten, GlobalAvgPool, Layer, Residual

RNG = np.random.default_rng(0)
VECTORS, SEQUENCES, IMAGES = (RNG.normal(size=(2, 2, *shape)) for shape in [(), (5,), (3, 4)])
SIZE = 10_000
OUT = Dense(sigma_b=0.1)
NETWORKS = {
    "dense": ([Dense(2, 0.3, fan_in=True), "silu", Dense(0.7, 0.1), "erf", OUT], VECTORS),
    "flatten": (
        [Conv(3, fan_in=True), "tanh", Conv(2, sigma_b=0.1), "tanh", Flatten(), OUT],
        IMAGES,
    ),
    "pool": (
        [Conv(2, 1, "valid"), "erf", Conv(3, 2, fan_in=True), "tanh", GlobalAvgPool(), OUT],
        IMAGES,
    ),
    "sequence": ([Conv((3,), 2, 2), "tanh", Flatten(), Dense(1, 0.1, fan_in=True)], SEQUENCES),
    "positions": ([Conv((2,), sigma_b=0.2), "sigmoid", Conv(3, sigma_b=0.1)], SEQUENCES),
    "residual": ([Dense(0.5, 0.2), Residual(["tanh", OUT, "erf", OUT]), "tanh", OUT], VECTORS),
    "residual output": ([Conv(2, sigma_w=0.3), Residual(["tanh", Conv(3, sigma_b=0)])], IMAGES),
    "student": ([Dense(), "tanh", Dense(1, 0.3, weights="student"), "tanh", OUT], VECTORS),
    "pareto": ([Dense(), "tanh", Dense(2, 0.1, weights="pareto")], VECTORS),
}


def views(draws):
    """From networks × units × k × positions…"""
    draws = draws.reshape(*draws.shape[:3], -1)
    first, last, unit = draws[:, 0, 0, 0], draws[:, 0, -1, -1], draws[:, -1, 0, 0]
    gap = np.where(np.isclose(first, last, rtol=1e-13, atol=0), 0, first - last)
    return [first, last, gap, first + draws[:, 0, 0, -1], first * unit]


def agree(first, second):
    return all(same_law(*pair) for pair in zip(views(first), views(second), strict=True))


def plain(alpha, layers, x, width, size=SIZE, **options):
    widths = width if isinstance(width, list) else [width] * 9
    return plain_layers(
        alpha, layers, x, widths, size, np.random.default_rng(1), **options
    ).swapaxes(1, 2)


@pytest.mark.parametrize(("alpha", "width"), [(0.7, 1), (1.3, 3), (1.8, 8)])
@pytest.mark.parametrize("name", NETWORKS)
def test_law_is_that_of_plain_layers(name, alpha, width):
    layers, x = NETWORKS[name]
    size = SIZE if width < 8 else SIZE // 4
    draws = Network(alpha, layers=layers).sample(x, width, size, rng=2, units=width)
    assert agree(draws, plain(alpha, layers, x, width, size))


@pytest.mark.parametrize(
    ("name", "place", "change"),
    [
        ("flatten", 2, {"fan_in": True}),
        ("pool", 2, {"stride": 1}),
        ("sequence", 0, {"padding": 1}),
        ("pareto", 2, {"weights": "student"}),
        ("student", 2, {"weights": "stable"}),
    ],
)
def test_that_comparison_rejects_a_slightly_wrong_layer(name, place, change):
    layers, x = NETWORKS[name]
    wrong = [*layers[:place], replace(layers[place], **change), *layers[place + 1 :]]
    draws = Network(1.6, layers=layers).sample(x, 2, 4 * SIZE, rng=2, units=2)
    assert not agree(draws, plain(1.6, wrong, x, 2, 4 * SIZE))


@pytest.mark.parametrize("log_scaling", [True, False])
def test_widths_may_differ_and_the_logarithm_is_optional(log_scaling):
    net = Network(1.2, 3, 1, 0.1, "relu", fan_in=True, log_scaling=log_scaling)
    layers = [Dense(1, 0.1, True), "relu", Dense(1, 0.1), "relu", Dense(1, 0.1)]
    draws = net.sample(VECTORS, [7, 2], SIZE, rng=0, units=2)
    assert agree(draws, plain(1.2, layers, VECTORS, [7, 2, 2], log_scaling=log_scaling))
    assert not agree(draws, plain(1.2, layers, VECTORS, [7, 2, 2], log_scaling=not log_scaling))


@pytest.mark.parametrize("alpha", [0.2, 0.6, 1.5])
@pytest.mark.parametrize("law", ["student", "pareto"])
def test_other_weights_have_their_law_and_the_stable_tail(alpha, law):
    weights = Network(alpha, 3, weights=law).draw(1, 400, rng=0).weights[1].ravel() * 400 ** (
        1 / alpha
    )
    standard, far = stats.t(alpha) if law == "student" else stats.pareto(alpha), 1e9 ** (1 / alpha)
    scale = ((1 + (law == "pareto")) * stable.sf(far, alpha) / standard.sf(far)) ** (1 / alpha)
    values = weights if law == "student" else np.abs(weights)
    assert follows(values / scale, standard.cdf)
    assert not follows(values / scale / 1.06 ** (1 / alpha), standard.cdf)


def limit_ratios(alpha, name, width, size):
    """Plain outputs along a few directions, each divided by the limit's scale along it."""
    layers, x = NETWORKS[name]
    draws = np.concatenate(
        [
            plain_layers(alpha, layers, x, [width] * 9, 10, np.random.default_rng(seed)).swapaxes(
                1, 2
            )
            for seed in range(size // 10)
        ]
    )
    draws = draws.reshape(size, width, -1)
    ends = np.eye(draws.shape[-1])[[0, -1]]
    t = np.array([ends[0], ends[0] - ends[1]])
    return draws @ t.T / Network(alpha, layers=layers).limit(x, rng=0).scale(t)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "dense"])
def test_wide_plain_networks_have_the_limits_scales(name):
    alpha = 0.9 if name in ("student", "pareto") else 1.3  # they converge slowly near α = 2
    ratios = limit_ratios(alpha, name, 96 if NETWORKS[name][1].ndim > 2 else 256, 200)
    # E log |S| = γ (1/α − 1). The networks are independent, although their units are not.
    logs = np.log(np.abs(ratios)).mean(axis=1) - np.euler_gamma * (1 / alpha - 1)
    margin = 0.04 + stats.norm.isf(FALSE_ALARM) * stats.sem(logs)  # the finite width, and noise
    assert (np.abs(logs.mean(axis=0)) < margin).all()
    assert (margin < 0.11).all()


@pytest.mark.filterwarnings("ignore:Using padding")
@pytest.mark.parametrize("name", ["flatten", "pool", "sequence", "residual", "residual output"])
def test_a_drawn_network_loads_into_pytorch(name):
    torch = pytest.importorskip("torch")
    functional, (layers, x) = torch.nn.functional, NETWORKS[name]
    net = Network(1.5, layers=layers)
    f = net.draw(x.shape[1:], 3, rng=0, units=3)
    arrays = iter(zip(f.weights, f.biases, strict=True))

    def through(layers, units):
        for layer in layers:
            if isinstance(layer, Dense):
                units = functional.linear(units, *map(torch.tensor, next(arrays)))
            elif isinstance(layer, Conv):
                weight, bias = map(torch.tensor, next(arrays))
                strided = layer.padding == "same" and layer.stride > 1
                padding = weight.shape[-1] // 2 if strided else layer.padding
                convolve = functional.conv1d if weight.ndim == 3 else functional.conv2d
                units = convolve(units, weight, bias, layer.stride, padding)
            elif isinstance(layer, Residual):
                units = units + through(layer.layers, units)
            elif isinstance(layer, Flatten | GlobalAvgPool):
                units = units.flatten(1) if isinstance(layer, Flatten) else units.mean((2, 3))
            else:
                units = getattr(torch, layer.name)(units)
        return units

    np.testing.assert_allclose(f(x), through(net.layers, torch.tensor(x)).numpy(), rtol=1e-10)


@pytest.mark.parametrize("name", ["dense", "flatten", "student"])
def test_drawn_networks_have_the_law_of_sampled_ones(name):
    layers, x = NETWORKS[name]
    net = Network(1.3, layers=layers)
    drawn = np.array([net.draw(x.shape[1:], 2, seed, units=2)(x).T for seed in range(1500)])
    sampled = net.sample(x, 2, SIZE, rng=0, units=2)
    assert agree(drawn, sampled)
    assert not agree(1.6 * drawn, sampled)


def test_a_first_dense_layer_flattens_and_fan_in_divides_it():
    x = RNG.normal(size=(1, 3, 4, 4))
    draws = Network(0.8, 1, 1, 0, fan_in=True).sample(x, 1, (50, 100), rng=0)
    assert draws.shape == (50, 100, 1)
    assert follows(
        draws.ravel(), partial(stable.cdf, alpha=0.8, scale=np.mean(abs(x) ** 0.8) ** 1.25)
    )


def test_a_new_layer_needs_only_its_own_class():
    class EveryOther(Layer):
        def trace(self, signal):
            return replace(signal, shape=signal.shape and (3,), summed=False)

        def finite(self, units, weights):
            return units[:, :, ::2]

        def limit(self, law):
            return law.mixed(np.eye(5)[:, ::2])

    new = Network(2, layers=[Conv((3,)), "erf", EveryOther(), Flatten(), Dense()])
    known = Network(2, layers=[Conv((3,), stride=2), "erf", Flatten(), Dense()])
    np.testing.assert_allclose(*(net.limit(SEQUENCES).covariance() for net in (new, known)))
    assert agree(*(net.sample(SEQUENCES, 2, SIZE, 0, units=2) for net in (new, known)))


def test_an_activation_that_works_in_place_leaves_the_skip_alone():
    draws = [
        Network(1.5, layers=[Dense(), Residual([function, Dense()])]).sample(VECTORS, 4, 9, rng=0)
        for function in ("tanh", lambda s: np.tanh(s, out=s))
    ]
    np.testing.assert_array_equal(*draws)


@pytest.mark.parametrize(
    ("alpha", "layers", "message"),
    [
        (1.5, [Dense(), "tanh", Conv(3)], r"layer 3 \(Conv\): its input has no positions"),
        (1.5, [Conv(3), "tanh", Dense()], r"layer 3 \(Dense\).*Flatten"),
        (1.5, [Dense(), GlobalAvgPool(), Dense()], r"layer 2 \(GlobalAvgPool\)"),
        (1.5, [Dense(), "tanh"], r"layer 2 \(tanh\): the last layer"),
        (1.5, ["tanh", Dense()], r"layer 1 \(tanh\): the first layer"),
        (1.5, [Dense(weights="student"), "tanh", Dense()], r"layer 1 \(Dense\).*no stable limit"),
        (2, [Dense(), Residual(["tanh", Dense(weights="pareto")])], r"layer 2.2 \(Dense\).*alpha"),
        (1.5, [Dense(), Residual([Dense(), "tanh"]), Dense()], r"layer 2 \(Residual\).*end in"),
        (1.5, [Dense(), "tanh", Residual([Dense()])], r"layer 3 \(Residual\).*straight after"),
        (1.5, [Conv(3), Residual(["tanh", Conv(3, 2)])], r"layer 2 \(Residual\).*keep the shape"),
        (1.5, [Conv(3, 1, "valid"), Conv(3, 1, "valid")], r"layer 2 \(Conv\).*does not fit"),
        (1.5, [Conv((3,))], r"layer 1 \(Conv\).*does not fit"),
        (1.5, [Dense(), "swish", Dense()], "layer 2: activation"),
        (1.5, [Dense, "tanh", Dense()], r"layer 1: write Dense\(\)"),
    ],
)
def test_a_bad_combination_names_its_layer(alpha, layers, message):
    with pytest.raises(ValueError, match=message):
        Network(alpha, layers=layers).sample(IMAGES, 2, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Network(1.5, 3, layers=[Dense()]), "layers replaces"),
        (lambda: Network(1.5, 3).sample([1], [4], 1), "width must be one number, or 2"),
        (lambda: Network(1.5, layers=NETWORKS["residual"][0]).sample([1], [4, 5], 1), "layer 2"),
        (lambda: Network(1.5, 2, activation="relu", log_scaling=False).limit([1]), "layer 3"),
        (lambda: Network(1.5, 2).draw(3, 4)([[1, 2]]), "shape"),
        (lambda: Network(1.5, 3).draw(3, 10**6), "number of weights"),
        (lambda: Conv(3, padding="full"), "padding"),
        (lambda: Conv((3, 3, 3)), "kernel_size"),
        (lambda: Dense(fan_in="yes"), "fan_in"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_architecture_is_checked_without_numba_or_scipy():
    code = (
        "import sys; from stablenets.networks.architecture import Architecture; "
        "assert Architecture(1.5, 3).weight_count((7,), 10) == 180; "
        "assert not {'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
