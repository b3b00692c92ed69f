"""The public face of a network: its finite draws and its limit."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture, Width
from stablenets.networks.drawn import DrawnNetwork, draw_network
from stablenets.networks.finite import MAX_OUTPUT_VALUES, FiniteNetworks
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats, Seed, size_shape
from stablenets.spectral.measure import Size, SpectralMeasure

if TYPE_CHECKING:
    from stablenets.prediction.gaussian_posterior import GaussianPosterior
    from stablenets.prediction.stable_posterior import StablePosterior


class Network(Architecture):
    """A neural network with iid St(alpha, sigma_w) weights and St(alpha, sigma_b) biases.

    Give either `layers`, or `depth` and the arguments after it for a stack of `Dense` layers.

    Args:
        alpha: The stability index, in (0, 2]. At 2 the weights are Gaussian, of variance 2σ².
        depth: The number of weighted layers. Depth 2 is one hidden layer.
        sigma_w: The scale of the weights.
        sigma_b: The scale of the biases.
        activation: A name, a bounded callable or an `Activation`.
        fan_in: Divide the first layer by (the inputs' dimension)^(1/α). Use it on real data.
        weights: "stable", or "student" or "pareto" for every layer after the first.
        layers: A list of layers from `stablenets.layers`, and of activations.
        log_scaling: With ReLU or other linear growth at α < 2, hidden sums are divided by
            (n log n)^(1/α). False divides them by n^(1/α); such networks have no limit.

    >>> from stablenets.layers import Dense
    >>> Network(1.5, depth=2) == Network(1.5, layers=[Dense(), "tanh", Dense()])
    True
    """

    def sample(
        self,
        x: ArrayLike,
        width: Width,
        size: Size,
        rng: Seed = None,
        units: int | None = None,
        threads: int | None = None,
    ) -> Floats:
        """The outputs of independent networks at the same inputs.

        Args:
            x: k inputs: k × I, or k × H × W or k × C × H × W for images.
            width: The units or channels of the hidden layers: one number, or `depth` − 1.
            size: The number of networks, or a shape.
            rng: A seed or a NumPy Generator.
            units: The number of output units of each network, if more than one is wanted.
            threads: By default all cores, or NUMBA_NUM_THREADS. The draws do not depend on it.

        Returns:
            size × k, or size × units × k. If the last layer has positions, they come last.

        >>> Network(1.5, depth=3).sample([[-0.5], [1.0]], width=[20, 5], size=100, rng=0).shape
        (100, 2)
        """
        shape = size_shape(size, MAX_OUTPUT_VALUES)
        networks = FiniteNetworks(self, x, width, rng)
        numbers = range(math.prod(shape))
        draws = networks.outputs(numbers, [self.depth], 1 if units is None else units, threads)[0]
        k, *input_shape = networks.inputs.shape
        shape += () if units is None else draws.shape[1:2]
        return draws.reshape(*shape, k, *self.output_shapes(input_shape)[-1])

    def draw(
        self,
        input_shape: int | Sequence[int],
        width: Width,
        rng: Seed = None,
        units: int | None = None,
    ) -> DrawnNetwork:
        """One network, as a function of any inputs.

        Args:
            input_shape: The shape of one input, `x.shape[1:]`.
            width, rng, units: As for `sample`.

        Returns:
            A callable `f`, whose `f.weights` and `f.biases` are arrays in PyTorch's shapes.

        >>> f = Network(1.5, depth=3).draw(input_shape=2, width=50, rng=0)
        >>> f([[0, 1], [1, 1], [2, 3]]).shape, [array.shape for array in f.weights]
        ((3,), [(50, 2), (50, 50), (1, 50)])
        """
        return draw_network(self, input_shape, width, rng, units)

    def limit(
        self, x: ArrayLike, method: str | None = None, points: int | None = None, rng: Seed = None
    ) -> SpectralMeasure:
        """The law of one output unit at the inputs `x`, as the width grows without bound.

        Args:
            x: k inputs, as for `sample`.
            method: "quadrature", "kernel", "importance", "qmc" or "mc". By default, the most
                accurate that applies.
            points: The number of points in each layer, for the methods that sample.
            rng: A seed or a NumPy Generator, for those methods.

        Returns:
            A measure of dimension k, or k × positions (flattened) if the last layer has positions.

        >>> limit = Network(1.5, depth=3).limit([[-0.5], [1.0]])
        >>> limit.method, limit.scale([1, -1]).round(2).item()
        ('quadrature', 0.56)
        """
        return limit_layers(self, x, method, points, rng)[-1]

    def posterior(
        self, x: ArrayLike, y: ArrayLike, noise: float, rng: Seed = None, **options: Any
    ) -> "GaussianPosterior | StablePosterior":
        """The law of the limit, given its values `y` at the inputs `x` with Gaussian noise.

        At α = 2 it is exact, for any layers. For α from 0.5 to 2 it is sampled by Markov chains,
        and needs two or more `Dense` layers with a bounded activation between each two.

        Args:
            x: k inputs, as for `sample`.
            y: The k observed values.
            noise: The standard deviation of the noise.
            rng: A seed or a NumPy Generator.
            options: For α < 2: `chains=4`, their length `sweeps=1000`, `threads` and `progress`.
                `terms` units of the series move: 64, or 32 beyond depth 2. There `branches=8`
                sets how many units move below each, and `points=256` fixed draws stand for the
                rest of each lower layer.

        Returns:
            A posterior, whose `sample(x, size, rng)` draws the function at any inputs. It also has
            `moments(x)` at α = 2, and `convergence(x)` otherwise.

        >>> law = Network(1, depth=2).posterior([-1, 1], [0, 3], noise=0.01, rng=0, sweeps=50)
        >>> law.sample([1, 0.5], size=2, rng=1)[:, 0].round().tolist()
        [3.0, 3.0]
        """
        from stablenets.prediction.posterior import posterior

        return posterior(self, x, y, noise, rng, **options)
