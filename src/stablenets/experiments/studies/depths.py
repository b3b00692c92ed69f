"""What depth does to the limit at two inputs."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.projections import PROJECTIONS, is_resolved
from stablenets.experiments.studies.separation import StableSeparations, gaussian_separations
from stablenets.experiments.studies.setting import Row, Rows, Setting
from stablenets.networks.limits.recursion import limit_layers
from stablenets.spectral.measure import SpectralMeasure

ANGLES = np.geomspace(1e-4, np.pi / 2, 33)[:-1]  # radians from the diagonal
MERGED = 1e-8  # the separation to the power α, below which two outputs count as merged

_CHECKPOINTS = (90, 270, 810)  # the depths at which a separation may be found to have settled


def _scales(measure: SpectralMeasure) -> dict[str, float]:
    """`separation` is 0 where the two outputs coincide, and about 1 where they are unrelated."""
    names = ("first", "second", "difference")
    directions = [PROJECTIONS[name].direction() for name in names]
    scales = measure.scale(directions)
    if not is_resolved(scales[2], scales[:2], directions[2]):
        scales[2] = np.nan
    separation = scales[2] / scales[:2].sum() if scales[2] else 0.0
    return dict(zip(names, scales, strict=True)) | {"separation": separation}


def _mass_beyond(measure: SpectralMeasure) -> list[float]:
    """The share of the spectral measure that lies further than each angle from the diagonal."""
    first, second = measure.atoms.T
    angles = np.arctan2(np.abs(first - second), np.abs(first + second))
    masses = measure.masses * np.hypot(first, second) ** measure.alpha
    return [masses[angles > angle].sum() / (masses.sum() or 1) for angle in ANGLES]


def layer_rows(setting: Setting, depth: int) -> Rows:
    """The scales of each layer, and its spectral measure in the columns `beyond_<angle>`."""
    network, layers = setting.limiting_network(depth), range(1, depth + 1)
    limits = accurate_limits(network, setting.pair(), layers, setting.rng("depth"))
    for layer, measure in limits.items():
        row = {"alpha": setting.alpha, "layer": layer, **_scales(measure)}
        # A Gaussian has many spectral measures, so none is reported at α = 2.
        shares = _mass_beyond(measure) if setting.alpha < 2 else [np.nan] * len(ANGLES)
        yield row | {f"beyond_{a:.3g}": share for a, share in zip(ANGLES, shares, strict=True)}


def ending(separations: Iterator[float], alpha: float, merged: float = MERGED) -> Row:
    """Follow a separation until it merges or settles, or as far as it can be followed.

    It has settled when its last third lies, on average, within the range of its first third.
    """
    logs, phase = [], "unsettled"
    for separation in separations:
        if not separation**alpha > merged:
            phase = "merge"
            break
        logs.append(math.log(separation))
        if len(logs) in _CHECKPOINTS:
            early, _, late = np.reshape(logs, (3, -1))
            if early.min() - 1e-3 <= late.mean() <= early.max() + 1e-3:
                phase = "apart"
            if phase == "apart" or len(logs) == _CHECKPOINTS[-1]:
                break
    late = np.array(logs[-max(len(logs) // 3, 2) :])
    factor = math.exp(np.diff(late).mean()) if len(late) > 1 else 0.0
    ends = {"merge": 0.0, "apart": np.exp(late).sum() / max(len(late), 1), "unsettled": separation}
    return {"depth": len(logs), "separation": ends[phase], "last_factor": factor, "phase": phase}


def _linear_separations(setting: Setting, sigma_w: float) -> Iterator[float]:
    """With linear growth at α < 2 the limit is exact and cheap, and it never forgets its inputs."""
    network = setting.limiting_network(1, sigma_w=sigma_w)
    gain = (sigma_w or 1) * np.abs(network.activation.slopes).max()
    depth = min(_CHECKPOINTS[1], int(100 / (abs(math.log10(gain)) + 0.3 / setting.alpha)))
    for measure in limit_layers(setting.limiting_network(depth, sigma_w=sigma_w), setting.pair()):
        yield float(np.nan_to_num(_scales(measure)["separation"]))


def map_rows(setting: Setting, sigmas: Sequence[float]) -> Rows:
    """Where the separation ends up at great depth, for each scale of the weights."""
    alpha, network = setting.alpha, setting.network(1)
    activation, sigma_b = network.activation, network.sigma_b
    stable = None
    for sigma_w in sorted(sigmas):
        if alpha == 2:
            separations = gaussian_separations(activation, sigma_w, sigma_b)
        elif activation.linear:
            separations = _linear_separations(setting, sigma_w)
        else:
            stable = stable or StableSeparations(alpha, MERGED, setting.rng("map"))
            separations = stable.follow(activation, sigma_w, sigma_b, setting.rng("map layers"))
        yield {"alpha": alpha, "sigma_w": sigma_w} | ending(separations, alpha)
