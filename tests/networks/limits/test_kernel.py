"""The limit at α = 2, against Gaussian kernels that are computed independently."""

import itertools

import limit_references as references
import numpy as np
import pytest
from scipy import integrate, special

from stablenets import Activation, Network, SpectralMeasure
from stablenets.layers import Conv, Dense, Flatten, GlobalAvgPool, Residual

RNG = np.random.default_rng(0)
X = RNG.normal(size=(4, 3))
X[1], X[3] = X[0] + 0.02 * X[1], -1.01 * X[2]


def erf_products(covariance):
    spreads = np.sqrt(1 + 2 * np.diag(covariance))
    return 2 / np.pi * np.arcsin(2 * covariance / np.outer(spreads, spreads))


@pytest.mark.parametrize("activation", ["erf", "relu"])
def test_many_inputs_give_the_closed_forms_and_full_rank(activation):
    net, x, t = (
        Network(2, 4, 0.9, 0.1, activation),
        RNG.normal(size=(400, 20)),
        RNG.normal(size=(5, 400)),
    )
    limit, truth = net.limit(x), references.gaussian_process_scales(net, x, t)
    assert limit.method == "kernel"
    assert limit.scale(t) == pytest.approx(truth, rel=1e-10)
    assert np.diag(t @ limit.covariance() @ t.T) == pytest.approx(2 * truth**2, rel=1e-10)
    assert SpectralMeasure(2, limit.atoms, limit.masses).scale(t) == pytest.approx(truth, rel=1e-10)
    assert np.linalg.matrix_rank(limit.atoms) == 400


@pytest.mark.parametrize("sigmas", [(1, 1), (0.2, 0), (6, 0.1), (80, 1)])
@pytest.mark.parametrize(
    ("name", "function"), [("erf", special.erf), ("relu", lambda s: s * (s > 0))]
)
def test_the_series_of_a_users_function_gives_its_closed_form(name, function, sigmas):
    own = Activation(function, growth=float(name == "relu"))
    series, closed = (Network(2, 4, *sigmas, one).limit(X).covariance() for one in (own, name))
    assert np.abs(series - closed).max() < 1e-6 * closed.max()


@pytest.mark.parametrize("sigma_w", [1, 4])
@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [0, 2]])
def test_an_activation_with_kinks_is_exact_too(sigma_w, rows):
    def product(a, b, c):
        """The mean of the second clip given the first normal has a closed form."""
        root, rest = np.sqrt(a), np.sqrt(max(b - c * c / a, 1e-30))

        def term(z):
            u = c / root * z + np.array([1, -1])
            ramps = u * special.ndtr(u / rest) + rest * np.exp(-((u / rest) ** 2) / 2) / np.sqrt(
                2 * np.pi
            )
            return min(root * z, 1) * (ramps[0] - ramps[1] - 1) * np.exp(-z * z / 2)

        kinks = [kink for kink in (1 / root, root / abs(c)) if kink < 9]
        return integrate.quad(term, 0, 9, points=kinks, epsabs=1e-11)[0] * np.sqrt(2 / np.pi)

    first = 2 * (0.01 + sigma_w**2 * X[rows] @ X[rows].T)
    products = np.vectorize(product)(np.diag(first)[:, None], np.diag(first), first)
    found = Network(2, 2, sigma_w, 0.1, lambda s: np.clip(s, -1, 1)).limit(X[rows]).covariance()
    assert np.abs(found - 2 * (0.01 + sigma_w**2 * products)).max() < 1e-6 * found.max()


def convolved(products, shape, divisor):
    """The covariance after a 3 × 3 convolution with unit scales, as sums over shifted images."""
    padded = np.pad(products.reshape(*shape, *shape), [(0, 0), (1, 1), (1, 1)] * 2)
    _, height, width = shape
    total = sum(
        padded[:, i : i + height, j : j + width, :, i : i + height, j : j + width]
        for i, j in itertools.product(range(3), repeat=2)
    )
    return 2 * (1 + total.reshape(products.shape) / divisor)


@pytest.mark.parametrize("ending", ["positions", "flatten", "pool"])
def test_convolutions_and_residuals_give_the_kernel_of_shifted_images(ending):
    x, shape = RNG.normal(size=(11, 2, 4, 5)), (11, 4, 5)
    pixels = np.moveaxis(x, 1, -1).reshape(-1, 2)
    truth = convolved(pixels @ pixels.T, shape, 18)
    truth += convolved(erf_products(truth), shape, 1)
    layers = [Conv(3, fan_in=True), Residual(["erf", Conv(3)])]
    if ending != "positions":
        products = erf_products(truth).reshape(11, 20, 11, 20)
        flat = ending == "flatten"
        truth = 2 * (1 + (np.einsum("apbp->ab", products) if flat else products.mean(axis=(1, 3))))
        layers += ["erf", Flatten() if flat else GlobalAvgPool(), Dense()]
    np.testing.assert_allclose(Network(2, layers=layers).limit(x).covariance(), truth, rtol=1e-10)


def test_an_activation_after_pooling_one_is_sampled():
    x = RNG.normal(size=(2, 3, 3))
    pooled = [Conv(2), "tanh", GlobalAvgPool()]
    limit = Network(2, layers=[*pooled, "identity", Dense()]).limit(x, rng=0)
    assert limit.method == "importance"
    truth = Network(2, layers=[*pooled, Dense()]).limit(x).scale([1, -1])
    assert limit.scale([1, -1]) == pytest.approx(truth, rel=0.05)


def test_outputs_too_close_for_a_covariance_keep_their_difference():
    net, t = Network(2, 3), np.array([1, -1, 0, 0])
    limit, truth = net.limit([1, 1 + 1e-9, 2, 2], rng=0), net.limit([1, 1 + 1e-9]).scale([1, -1])
    assert limit.scale(t) == pytest.approx(truth, rel=1e-6)
    joint = SpectralMeasure(2, limit.atoms, limit.masses)
    assert joint.scale(t) == pytest.approx(truth, rel=0.1)
    np.testing.assert_allclose(joint.covariance(), limit.covariance(), rtol=1e-6)
    assert joint.scale([0, 0, 1, -1]) == 0


@pytest.mark.parametrize("x", [[1], [1, 0.5], [1, 0.5, -0.3]])
def test_there_is_no_ceiling_below_that_of_float64(x):
    t = np.eye(len(x))[0]
    assert Network(2, 6, 2.0**170, 0, "relu").limit(x).scale(t) == pytest.approx(
        2.0**1020, rel=1e-6
    )
    with pytest.raises(ValueError, match="overflows"):
        Network(2, 6, 2.0**171, 0, "relu").limit(x).scale(t)


def test_only_a_gaussian_has_a_covariance():
    with pytest.raises(ValueError, match="no covariance"):
        Network(1.9, 2).limit([0, 1, 2]).covariance()
