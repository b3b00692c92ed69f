"""The public face of a network: its finite draws and its limit."""

from numpy.typing import ArrayLike

from stablenets.networks.architecture import Architecture
from stablenets.networks.finite import MAX_OUTPUT_VALUES, FiniteNetworks
from stablenets.networks.limits.recursion import limit_layers
from stablenets.numerics.arguments import Floats, Seed, whole_number
from stablenets.spectral.measure import SpectralMeasure


class Network(Architecture):
    """A fully connected network with iid St(alpha, sigma_w) weights and St(alpha, sigma_b) biases.

    Depth 2 is one hidden layer. `activation` is a name, a bounded callable or an `Activation`.
    """

    def sample(
        self,
        x: ArrayLike,
        width: int,
        size: int,
        rng: Seed = None,
        units: int | None = None,
        threads: int | None = None,
    ) -> Floats:
        """The output of `size` independent networks at the k × I inputs `x`, as size × k.

        With `units`, that many output units of each network, as size × units × k.
        """
        numbers = range(whole_number("size", size, 0, MAX_OUTPUT_VALUES))
        networks = FiniteNetworks(self, x, width, rng)
        draws = networks.outputs(numbers, [self.depth], 1 if units is None else units, threads)[0]
        return draws[:, 0] if units is None else draws

    def limit(
        self, x: ArrayLike, method: str | None = None, points: int | None = None, rng: Seed = None
    ) -> SpectralMeasure:
        """The law of one output unit at the k × I inputs `x`, as the width grows without bound.

        `method` is "mc", "qmc" or "quadrature"; by default, the most accurate one that applies.
        """
        return limit_layers(self, x, method, points, rng)[-1]
