"""The chain that conditions the limit itself, with every scale fixed by the network.

With Γ_i the arrivals of a Poisson process, G_i standard normal and g_i hidden units,

    f = σ_b S + σ_w Σ (c / Γ_i)^(1/α) G_i φ(g_i).

The first `terms` units move. Given the next arrival T, their arrivals are uniform on (0, T), and
the remaining terms are the Gaussian rest. The stable bias is a normal variable of random variance.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from stablenets.layers import Dense
from stablenets.numerics.arguments import Floats
from stablenets.prediction.dense_prior import HiddenLayer
from stablenets.prediction.gaussian_rest import RestComponents
from stablenets.prediction.sampling.collapsed import CollapsedSampler
from stablenets.prediction.sampling.row_loops import padded
from stablenets.prediction.sampling.tree_proposals import draw_subtree
from stablenets.prediction.sampling.tree_start import open_paths
from stablenets.prediction.sampling.unit_activations import CUSTOM, Callback
from stablenets.prediction.sampling.unit_tree import KIND, LAYER
from stablenets.prediction.sampling.weight_prior import weight_prior

_MOST_INTEGRATED = 127  # components of the rest. The others are drawn in turn with the units.
_OPENING_PERIOD, _LAST_OPENING = 5, 0.8  # in sweeps, and as a share of the warm-up
_LEAST_SCALE, _TINY = 1e-100, 1e-200  # stand for a scale and for a variance of zero


def series_constant(alpha: float) -> float:
    """c = C_α / E|G|^α."""
    tail = 2 / math.pi * math.gamma(alpha) * math.sin(math.pi * alpha / 2)
    return tail * math.sqrt(math.pi) / (2 ** (alpha / 2) * math.gamma((alpha + 1) / 2))


def _log_normal_density(squares: Any, count: int, variance: float) -> float:
    return -0.5 * (count * math.log(variance) + squares / variance)


def _weight_scales(hidden: HiddenLayer, inputs: Floats) -> list[Floats]:
    """Those of a node's weights in each layer, when its terms are brought to a size near one."""
    scales = [np.sqrt(np.mean(inputs**2, axis=0))]
    for layer, children in enumerate(hidden.children[1:], 1):
        units = np.full(children + hidden.points, hidden.factor(layer))
        scales.append(np.insert(units, children, hidden.sums[layer].sigma_b))
    return [one.clip(_LEAST_SCALE) for one in scales]


class LimitChain:
    """`targets` and the scales of `output` are in units of the noise's standard deviation."""

    def __init__(
        self,
        hidden: HiddenLayer,
        output: Dense,
        atoms: list[Floats],
        targets: Floats,
        terms: int,
        rng: np.random.Generator,
    ) -> None:
        self.alpha, self.output, self.targets, self.rng = hidden.alpha, output, targets, rng
        tree, scales = hidden.tree(atoms[0].shape[1] - 1), _weight_scales(hidden, atoms[0])
        self.scales = np.concatenate([scales[layer] for layer in tree[:, LAYER]])
        self.weights = np.empty((terms, len(self.scales)))
        for weights in self.weights:
            draw_subtree(tree, 0, weights, self.scales, self.alpha, rng)
        self.arrivals, self.next_arrival = 1 - rng.random(terms), terms + 1.0
        self.bias_point = np.zeros(2)  # see `_bias_variance`
        self.rest = RestComponents(hidden, atoms, self._variances(self.next_arrival)[1])
        self.integrated = min(
            int((self.rest.powers * self._variances(self.next_arrival)[1] > 0.1).sum()),
            _MOST_INTEGRATED,
        )
        self.minor_weights = np.zeros(len(self.rest.powers) - self.integrated)
        self.minor_part = np.zeros(len(targets))

        functions = [activation.function for activation in hidden.activations]
        self.callback = Callback(functions) if CUSTOM in tree[:, KIND] else None
        bound = float(np.abs(functions[-1](np.sinh(np.linspace(-20, 20, 1001)))).max()) or 1.0
        fixed = np.vstack([np.ones(len(targets), np.float32), self.rest.columns[: self.integrated]])
        pairs = zip(atoms, scales, strict=True)
        sized = padded(np.hstack([one / sizes[-one.shape[1] :] for one, sizes in pairs]).T)
        pointer = self.callback and self.callback.pointer
        self.sampler = CollapsedSampler(
            sized, padded(targets), terms, padded(fixed), tree, pointer, bound
        )
        self._open_paths = partial(open_paths, tree, sized, len(targets), bound, pointer)
        self.deep, self.sweeps = len(tree) > 1, 0

    def _run(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Call compiled code that may call back."""
        return (
            self.callback.during(partial(work, *arguments)) if self.callback else work(*arguments)
        )

    def _variances(self, next_arrival: float) -> tuple[float, float]:
        """Those of the term at `next_arrival`, and of the rest, which starts with that term."""
        term = max(self.output.sigma_w**2, _TINY) * (
            series_constant(self.alpha) / next_arrival
        ) ** (2 / self.alpha)
        return term, term * (1 + next_arrival / (2 / self.alpha - 1))

    def _bias_variance(self, point: Floats) -> float:
        """Kanter's positive stable variable, from a uniform's logit and an exponential's log."""
        index, angle = self.alpha / 2, math.pi * expit(point[0])
        sine = math.sin(math.pi * expit(-abs(point[0])))
        lean = (math.sin((1 - index) * angle) / math.exp(point[1])) ** (1 / index - 1)
        return (
            2
            * max(self.output.sigma_b**2, _TINY)
            * math.sin(index * angle)
            / sine ** (1 / index)
            * lean
        )

    def sweep(self, warmth: float) -> None:
        sampler, rng, terms, rows = self.sampler, self.rng, len(self.weights), len(self.targets)
        if self.deep and warmth < _LAST_OPENING and self.sweeps % _OPENING_PERIOD == 0:
            self._run(self._open_paths, self.weights)
        self.sweeps += 1
        # In the warm-up the noise falls from the size of the targets to its own.
        precision = max(self.targets.var(), 1.0) ** min(1.5 * warmth - 1, 0)
        term, rest = self._variances(self.next_arrival)
        sampler.precisions[:rows], sampler.targets[:rows] = (
            precision,
            self.targets - self.minor_part,
        )
        sampler.variances[:terms] = term * self.arrivals ** (-2 / self.alpha)
        sampler.variances[terms], sampler.variances[terms + 1 :] = (
            self._bias_variance(self.bias_point),
            rest,
        )
        fitted = self._run(
            sampler.sweep,
            self.weights,
            self.scales,
            self.arrivals,
            (term, 0.0),
            weight_prior(self.alpha),
            rng,
        )[:rows]

        minor = self.rest.columns[self.integrated :]
        pulls = precision * (minor @ (self.targets - fitted).astype(np.float32))
        variances = 1 / (precision * self.rest.powers[self.integrated :] + 1 / rest)
        self.minor_weights = variances * pulls + np.sqrt(variances) * rng.standard_normal(
            len(minor)
        )
        self.minor_part = self.minor_weights.astype(np.float32) @ minor
        self._move_next_arrival()
        self._move_bias_variance()

    def _rest_weights(self) -> Floats:
        return np.concatenate([self.sampler.outputs[len(self.weights) + 1 :], self.minor_weights])

    def _move_next_arrival(self) -> None:
        terms, weights = len(self.weights), self._rest_weights()
        squares = self.sampler.outputs[:terms] ** 2 @ self.arrivals ** (2 / self.alpha)

        def log_density(arrival: float) -> float:  # of its logarithm
            term, rest = self._variances(arrival)
            normal = _log_normal_density(squares, terms, term) + _log_normal_density(
                weights @ weights, len(weights), rest
            )
            return (terms + 1) * math.log(arrival) - arrival + normal

        for size in 1.5, 0.5:
            new = self.next_arrival * math.exp(size / math.sqrt(terms) * self.rng.standard_normal())
            if log_density(new) - log_density(self.next_arrival) > -self.rng.standard_exponential():
                self.next_arrival = new

    def _move_bias_variance(self) -> None:
        square = self.sampler.outputs[len(self.weights)] ** 2

        def log_density(point: Floats) -> float:
            logit, log = point
            prior = -abs(logit) - 2 * math.log1p(math.exp(-abs(logit))) + log - math.exp(log)
            return prior + _log_normal_density(square, 1, self._bias_variance(point))

        for size in 2.0, 0.5:
            new = self.bias_point + size * self.rng.standard_normal(2)
            if log_density(new) - log_density(self.bias_point) > -self.rng.standard_exponential():
                self.bias_point = new

    def snapshot(self) -> tuple[Any, ...]:
        """The standard weights, the outputs with the bias, the rest's weights and its variance."""
        outputs = self.sampler.outputs[: len(self.weights) + 1].copy()
        rest = self._variances(self.next_arrival)[1]
        return (self.weights / self.scales).astype(np.float32), outputs, self._rest_weights(), rest
