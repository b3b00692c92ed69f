"""Activation functions, and the growth that decides how a network is scaled."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from stablenets.numerics.arguments import Floats, real_number

# Heavy tails reach very large arguments, so growth is judged there: φ(s) / |s|^growth may be no
# larger on the far probes than on the near ones.
_NEAR = np.geomspace(1e-3, 1e20, 400)
_FAR = np.geomspace(1e60, 1e100, 100)
_SLACK = 1.5


@dataclass(frozen=True)
class Activation:
    """An elementwise function φ of NumPy arrays, with |φ(s)| = O(|s|^growth) for large |s|.

    Growth 0 means bounded. Below 1 the paper's theorem applies. Growth 1 means that φ has linear
    asymptotes, whose `slopes` (left, right) are measured. A φ that outgrows its claim is refused.
    """

    function: Callable[[Floats], Floats]
    growth: float = 0.0
    name: str = "custom"
    slopes: tuple[float, float] = field(init=False, default=(0.0, 0.0))

    def __post_init__(self) -> None:
        real_number("growth", self.growth, 0, 1)
        near, far = self._growth_ratios(_NEAR), self._growth_ratios(_FAR)
        if np.abs(far).max() > _SLACK * np.abs(near).max():
            raise ValueError(
                f"activation grows faster than its declared growth, |s|^{self.growth:g}. "
                "Declare it with Activation(function, growth=...), up to 1 for linear growth"
            )
        if self.linear:
            size = np.abs(far).max()
            if size < 1e-6 * np.abs(near).max() or np.ptp(far, axis=1).max() >= 1e-9 * size:
                raise ValueError(
                    "activation is declared with growth 1 but has no linear asymptotes"
                )
            left, right = np.round(far[:, -1] / size, 14) * size
            object.__setattr__(self, "slopes", (0.0 - float(left), float(right)))

    def _growth_ratios(self, sizes: Floats) -> Floats:
        probes = np.stack([-sizes, sizes])
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(self.function(probes.copy()), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"activation must accept a NumPy array: {error}") from error
        if values.shape != probes.shape:
            raise ValueError("activation must return an array of the shape that it is given")
        if not np.isfinite(values).all():
            where = probes[~np.isfinite(values)][0]
            raise ValueError(f"activation is not finite at {where:.3g}, which heavy tails reach")
        return values / sizes**self.growth

    @property
    def linear(self) -> bool:
        return self.growth == 1

    def asymptote(self, x: Floats) -> Floats:
        """What φ looks like from far away: ReLU for GELU, and zero below linear growth."""
        return x * np.where(x < 0, *self.slopes)


# Numba and SciPy are imported on first use, because checking a config must not wait for them.
def _erf(x: Floats) -> Floats:
    from stablenets.numerics.erf import erf

    return erf(x)


def _sigmoid(x: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


def _relu(x: Floats) -> Floats:
    return np.maximum(x, 0.0)


def _leaky_relu(x: Floats) -> Floats:
    return np.maximum(x, 0.01 * x)


def _gelu(x: Floats) -> Floats:
    from scipy.special import ndtr

    return x * ndtr(x)


_NAMED: dict[str, tuple[Callable[[Floats], Floats], float]] = {
    "tanh": (np.tanh, 0),
    "erf": (_erf, 0),
    "sigmoid": (_sigmoid, 0),
    "relu": (_relu, 1),
    "leaky_relu": (_leaky_relu, 1),
    "gelu": (_gelu, 1),
    "identity": (np.positive, 1),
}


def as_activation(activation: str | Activation | Callable[[Floats], Floats]) -> Activation:
    """A named activation, or a user's. A bare callable is taken to be declared bounded."""
    if isinstance(activation, Activation):
        return activation
    if callable(activation):
        return Activation(activation)
    name = str(activation).lower()
    if name not in _NAMED:
        raise ValueError(
            f"activation must be a callable or one of {', '.join(_NAMED)}, not {activation!r}"
        )
    return Activation(*_NAMED[name], name=name)
