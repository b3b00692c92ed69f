"""The posterior of a dense network's limit at α < 2, as draws from Markov chains."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stablenets.networks.architecture import Architecture
from stablenets.numerics.arguments import Floats, whole_number
from stablenets.numerics.batches import batches
from stablenets.numerics.threads import map_in_threads, one_blas_thread
from stablenets.prediction.dense_prior import HiddenLayer, dense_layers
from stablenets.prediction.gaussian_rest import ROWS_AT_ONCE, rest_basis, rest_size
from stablenets.prediction.posterior_base import Posterior
from stablenets.prediction.sampling.chains import (
    Convergence,
    convergence,
    draws_that_fit,
    run_chains,
)
from stablenets.prediction.sampling.limit_chain import LimitChain
from stablenets.prediction.sampling.row_loops import Singles
from stablenets.prediction.sampling.unit_activations import CUSTOM
from stablenets.prediction.sampling.unit_tree import KIND, STOP

MAX_ROWS = 100_000
MAX_ATOMS = 10_000
MAX_CELLS = 25_000_000
_DRAWS = 500  # kept from each chain
_CELLS_AT_ONCE = 10**8  # in the chains that run side by side


@dataclass(frozen=True)
class _ChainDraws:
    hidden: HiddenLayer
    weights: Singles  # draws × terms × the weights of a unit
    outputs: Floats  # draws × (terms, and then the bias)
    rest: Floats  # draws × the rest's basis

    def __call__(self, inputs: Floats, draws: NDArray[np.int64]) -> Floats:
        """The functions with these numbers, as draws × rows."""
        values, rest = np.empty((len(draws), len(inputs))), self.rest[draws]
        for rows in batches(len(inputs), ROWS_AT_ONCE):
            atoms = self.hidden.atoms(inputs[rows])
            values[:, rows] = rest @ rest_basis(self.hidden, atoms, rest.shape[1]).T
            for place, draw in enumerate(draws):
                units = self.hidden.values(atoms, self.weights[draw])
                values[place, rows] += self.outputs[draw, :-1] @ units + self.outputs[draw, -1]
        return values


class StablePosterior(Posterior):
    """See `Network.posterior`. It holds `draw_count` functions, which can be evaluated anywhere."""

    @one_blas_thread()
    def __init__(
        self,
        architecture: Architecture,
        x: ArrayLike,
        y: ArrayLike,
        noise: float,
        rng: np.random.Generator,
        *,
        sweeps: int,
        chains: int,
        terms: int,
        points: int,
        branches: int,
        threads: int | None,
        progress: bool | None,
    ) -> None:
        (*sums, output), activations = dense_layers(architecture)
        super().__init__(architecture, x, y, noise, MAX_ROWS)
        if self.noise < 1e-6 * np.abs(self.y).max():  # the units are kept in single precision
            raise ValueError(f"noise must be at least 1e-6 of the largest |y|, not {noise!r}")
        inputs, self._threads = self.x.reshape(len(self.x), -1), threads
        hidden = HiddenLayer(architecture.alpha, sums, activations, points, branches, seed=0)
        tree = hidden.tree(whole_number("the dimension of x", inputs.shape[1], 1, MAX_ATOMS))
        cells = inputs.shape[1] + points * (len(sums) - 1) + len(tree) - 1
        name = "its dimension" if len(sums) == 1 else "(its dimension + each lower layer's units)"
        whole_number(f"the rows of x × {name}", len(inputs) * cells, 1, MAX_CELLS)
        weights = chains * terms * int(tree[-1, STOP])
        draws = draws_that_fit(_DRAWS, weights, "chains × terms × the weights of a unit")
        output = replace(
            output, sigma_w=output.sigma_w / self.noise, sigma_b=output.sigma_b / self.noise
        )
        if CUSTOM in tree[:, KIND]:
            threads = 1  # the chains would only queue for the interpreter

        def start(seed: int) -> tuple[HiddenLayer, LimitChain]:
            own, rng = replace(hidden, seed=seed), np.random.default_rng([seed, len(sums)])
            return own, LimitChain(own, output, own.atoms(inputs), self.y / self.noise, terms, rng)

        def run(seeds: list[int]) -> list[_ChainDraws]:
            layers, started = zip(*map_in_threads(start, seeds, threads), strict=True)
            kept = run_chains(started, sweeps, draws, threads, progress)
            return [
                _ChainDraws(
                    hidden,
                    weights,
                    self.noise * outputs,
                    self.noise * chain.rest.completed(seen, variances, chain.rng),
                )
                for hidden, chain, (weights, outputs, seen, variances) in zip(
                    layers, started, kept, strict=True
                )
            ]

        seeds = rng.integers(2**63, size=chains).tolist()
        at_once = max(1, _CELLS_AT_ONCE // (len(inputs) * (2 * rest_size(len(inputs)) + 4 * cells)))
        self._chains = [chain for group in batches(chains, at_once) for chain in run(seeds[group])]
        self.draw_count = chains * len(self._chains[0].weights)

    def _functions(self, inputs: Floats, numbers: NDArray[np.int64]) -> Floats:
        """The draws with these sorted numbers, as draws × rows."""
        flat, each = inputs.reshape(len(inputs), -1), len(self._chains[0].weights)
        parts = map_in_threads(
            lambda chain: self._chains[chain](flat, numbers[numbers // each == chain] % each),
            np.unique(numbers // each).tolist(),
            self._threads,
        )
        return np.concatenate([np.empty((0, len(flat))), *parts])

    def _sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        numbers, places = np.unique(
            np.resize(rng.permutation(self.draw_count), count), return_inverse=True
        )
        return self._functions(inputs, numbers)[places]

    @one_blas_thread()
    def convergence(self, x: ArrayLike) -> Convergence:
        """How well the chains agree on the function at the inputs `x`.

        Returns:
            `r_hat` and `effective_size`, with a value for each input.
        """
        inputs, numbers = self._new_inputs(x), np.arange(self.draw_count)
        values = (
            self._functions(inputs[rows], numbers) for rows in batches(len(inputs), ROWS_AT_ONCE)
        )
        parts = [convergence(part.reshape(len(self._chains), -1, part.shape[1])) for part in values]
        return Convergence(*np.concatenate(parts, axis=1))
