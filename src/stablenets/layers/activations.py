"""Activation functions, and the growth that decides how a network is scaled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from stablenets.layers.layer import AnyLaw, Layer, Signal, Weights
from stablenets.numerics.arguments import Floats, real_number

# Heavy tails reach very large arguments, so growth is judged there: φ(s) / |s|^growth may be no
# larger on the far probes than on the near ones.
_NEAR = np.geomspace(1e-3, 1e20, 400)
_FAR = np.geomspace(1e60, 1e100, 100)
_SLACK = 1.5
_LARGEST_ARGUMENT = 1e300


@dataclass(frozen=True)
class Activation(Layer):
    """An elementwise function φ of NumPy arrays, with |φ(s)| = O(|s|^growth) for large |s|.

    Growth 0 means bounded. Below 1 the paper's theorem applies. Growth 1 means that φ has linear
    asymptotes, whose `slopes` (left, right) are measured. A φ that outgrows its claim is refused.

    Args:
        function: φ. It may be called from several threads.
        growth: From 0 to 1.
        name: For figures and errors.

    >>> Activation(lambda s: np.logaddexp(0, s), growth=1, name="softplus").slopes
    (0.0, 1.0)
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
        """Whether φ grows linearly."""
        return self.growth == 1

    def asymptote(self, x: Floats) -> Floats:
        """What φ looks like from far away: ReLU for GELU, and zero below linear growth."""
        return x * np.where(x < 0, *self.slopes)

    def extended(self, values: Floats, unit: float = 1.0) -> Floats:
        """φ(unit · values) / unit^growth, also where that argument has overflowed."""
        with np.errstate(all="ignore"):
            arguments = (values if unit == 1 else values * unit).clip(
                -_LARGEST_ARGUMENT, _LARGEST_ARGUMENT
            )
            result = np.asarray(self.function(arguments), np.float64)
        if not np.isfinite(result).all():
            raise ValueError(
                f"activation is not finite at {arguments[~np.isfinite(result)][0]:.3g}"
            )
        if self.growth == 0:
            return result
        excess = np.abs(values).clip(max=np.finfo(float).max) * (unit / _LARGEST_ARGUMENT)
        if unit == 1 and excess.max(initial=0) <= 1:
            return result
        return result / unit**self.growth * np.maximum(excess, 1) ** self.growth

    def trace(self, signal: Signal) -> Signal:
        if not signal.sums:
            raise ValueError("the first layer must have weights; transform the inputs yourself")
        return replace(signal, growth=signal.growth * self.growth, summed=False)

    def finite(self, units: Floats, weights: Weights) -> Floats:
        # A user's function may work in place, and a Residual still needs the units.
        values = self.function(units if self.builtin else units.copy())
        return np.asarray(values, np.float64).reshape(units.shape)

    def limit(self, law: AnyLaw) -> AnyLaw:
        return law.activated(self)

    def name_at(self, place: str) -> str:
        return f"layer {place} ({self.name})"

    @property
    def builtin(self) -> bool:
        """Whether this is the activation that its name stands for."""
        return self.name in _NAMED and self.function is _NAMED[self.name][0]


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


def _silu(x: Floats) -> Floats:
    return x * _sigmoid(x)


_NAMED: dict[str, tuple[Callable[[Floats], Floats], float]] = {
    "tanh": (np.tanh, 0),
    "erf": (_erf, 0),
    "sigmoid": (_sigmoid, 0),
    "relu": (_relu, 1),
    "leaky_relu": (_leaky_relu, 1),
    "gelu": (_gelu, 1),
    "silu": (_silu, 1),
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
    return _named(name)


@cache
def _named(name: str) -> Activation:
    return Activation(*_NAMED[name], name=name)


def as_layers(layers: Any) -> tuple[Layer, ...]:
    """A list of layers, in which names and bare callables stand for activations."""
    if isinstance(layers, str) or not isinstance(layers, Sequence) or not layers:
        raise ValueError(f"layers must be a list of layers and activations, not {layers!r}")
    found = []
    for number, layer in enumerate(layers, 1):
        try:
            if isinstance(layer, type):
                raise ValueError(f"write {layer.__name__}(), with its brackets")
            found.append(layer if isinstance(layer, Layer) else as_activation(layer))
        except ValueError as error:
            raise ValueError(f"layer {number}: {error}") from None
    return tuple(found)
