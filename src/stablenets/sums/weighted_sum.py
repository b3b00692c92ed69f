"""Sums of vectors with iid heavy-tailed weights: a layer of a network, or draws from a limit."""

import math

import numpy as np

from stablenets.numerics.arguments import Floats, Seed
from stablenets.numerics.streams import PURPOSES, Key, draw_key
from stablenets.numerics.threads import map_in_threads
from stablenets.sums.laws import LEAST_TILED_ALPHA, STABLE
from stablenets.sums.logarithmic import sum_in_logs
from stablenets.sums.tiled import sum_in_tiles
from stablenets.sums.weight_tables import quantiles, tail_matching_scale
from stablenets.sums.weights import TILE, fill_from_stream

_DRAWS_PER_STREAM = 256
_TERMS_PER_TASK = 2**23
_WEIGHTS_PER_CALL = 2**24


class StableSum:
    """bias·S·1 + Σ_j scale · masses_j^(1/α) · S_j · atom_j, where each S is a new St(α, 1).

    With `merging`, atoms parallel to 1 join the bias. That is exact and saves their weights.
    Another `law` gives the S_j, but not the bias, that law with the same tail. They cannot merge.
    """

    def __init__(
        self,
        alpha: float,
        masses: Floats,
        scale: float,
        bias: float,
        merging: bool,
        law: int = STABLE,
    ) -> None:
        alpha = float(alpha)
        self._alpha, self._masses, self._scale, self._bias = alpha, masses, scale, bias
        self._law = law
        if law != STABLE:
            scale, bias, merging = scale * tail_matching_scale(alpha, law), 0.0, False
        with np.errstate(divide="ignore"):
            log_scales = np.log(scale) + np.log(masses) / alpha
            self._terms: tuple[object, ...] = (alpha, log_scales, np.log(bias))
        self._kernel = sum_in_logs
        if alpha >= LEAST_TILED_ALPHA:
            self._terms = (alpha, np.exp(log_scales), bias, merging, law, *quantiles(alpha, law))
            self._kernel = sum_in_tiles

    def draw(self, atoms: Floats, draws: int, key: Key, purpose: int, indices: range) -> Floats:
        """Independent draws for each index, from its own stream, as indices × k × draws.

        `atoms` is indices × k × atoms, or 1 × k × atoms if they are shared.
        """
        out = np.empty((len(indices), atoms.shape[1], draws))
        self._kernel(key, purpose, indices.start, atoms, *self._terms, out)
        if self._law != STABLE:
            only_bias = StableSum(self._alpha, np.empty(0), 1.0, self._bias, False)
            out += only_bias.draw(np.empty((1, 1, 0)), draws, key, purpose + PURPOSES // 2, indices)
        return out

    def exponent(self, atoms: Floats, t: Floats) -> Floats:
        """−log E exp(i t·sum), for each set of `atoms`, if the weights are stable."""
        along = np.einsum("k,bkj->bj", self._scale * t, atoms)
        weighted = np.einsum("bj,j->b", np.abs(along) ** self._alpha, self._masses)
        return weighted + abs(self._bias * t.sum()) ** self._alpha


def standard_weights(
    alpha: float, law: int, shape: tuple[int, ...], key: Key, purpose: int, index: int = 0
) -> Floats:
    """An array of weights with the tail of St(α, 1), from the streams `index` and after."""
    count = math.prod(shape)
    out = np.empty(count + -count % TILE)
    for stream, start in enumerate(range(0, count, _WEIGHTS_PER_CALL), index):
        part = out[start : start + _WEIGHTS_PER_CALL]
        fill_from_stream(key, purpose, stream, alpha, law, *quantiles(alpha, law), part)
    if law != STABLE:
        out *= tail_matching_scale(alpha, law)
    return out[:count].reshape(shape)


def stable_sums(
    alpha: float, atoms: Floats, masses: Floats, size: int, rng: Seed, threads: int | None = None
) -> Floats:
    """`size` draws of Σ_j masses_j^(1/α) S_j atoms_j, for m × k atoms, as size × k."""
    k = atoms.shape[1]
    # Whether two rounded coordinates are equal can differ between processors, and merging on that
    # would shift the whole stream. One coordinate leaves no such doubt.
    total = StableSum(alpha, masses, 1.0, 0.0, merging=k == 1)
    shared = np.array(atoms.T[None], dtype=np.float64, order="C")
    key = draw_key(rng)
    out = np.empty((size, k))
    streams = range(-(-size // _DRAWS_PER_STREAM))
    # At α = 2 each task first reduces its atoms to k.
    terms = min(atoms.size, k * k) if alpha == 2 and 2 * k < _DRAWS_PER_STREAM else atoms.size
    step = min(max(_TERMS_PER_TASK // (_DRAWS_PER_STREAM * max(terms, 1)), 1), 64)

    def fill(start: int) -> None:
        draws = total.draw(shared, _DRAWS_PER_STREAM, key, 0, streams[start : start + step])
        rows = out[start * _DRAWS_PER_STREAM : (start + step) * _DRAWS_PER_STREAM]
        rows[:] = draws.transpose(0, 2, 1).reshape(-1, k)[: len(rows)]

    map_in_threads(fill, streams[::step], threads)
    return out
