"""What depth does to the limit at two inputs."""

from collections.abc import Sequence

import numpy as np

from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.limits.recursion import limit_layers
from stablenets.spectral.measure import SpectralMeasure

ANGLES = np.geomspace(1e-4, np.pi / 2, 33)[:-1]  # radians from the diagonal


def _scales(measure: SpectralMeasure) -> dict[str, float]:
    """`separation` is 0 where the two outputs coincide, and about 1 where they are unrelated."""
    first, second, difference = measure.scale([[1, 0], [0, 1], [1, -1]])
    separation = difference / (first + second) if difference else 0.0
    return {"first": first, "second": second, "difference": difference, "separation": separation}


def _mass_beyond(measure: SpectralMeasure) -> list[float]:
    """The share of the spectral measure that lies further than each angle from the diagonal."""
    first, second = measure.atoms.T
    angles = np.arctan2(np.abs(first - second), np.abs(first + second))
    masses = measure.masses * np.hypot(first, second) ** measure.alpha
    return [masses[angles > angle].sum() / (masses.sum() or 1) for angle in ANGLES]


def layer_rows(setting: Setting, depth: int) -> Rows:
    """The scales of each layer, and its spectral measure in the columns `beyond_<angle>`."""
    for layer, measure in enumerate(limit_layers(setting.network(depth), setting.pair()), 1):
        row = {"alpha": setting.alpha, "layer": layer, **_scales(measure)}
        # A Gaussian has many spectral measures, so none is reported at α = 2.
        shares = _mass_beyond(measure) if setting.alpha < 2 else [np.nan] * len(ANGLES)
        yield row | {f"beyond_{a:.3g}": share for a, share in zip(ANGLES, shares, strict=True)}


def map_rows(setting: Setting, depth: int, sigmas: Sequence[float]) -> Rows:
    """The separation at `depth`, and the factor by which the last layer changed it."""
    for sigma_w in sorted(sigmas):
        layers = limit_layers(setting.network(depth, sigma_w=sigma_w), setting.pair())
        before, last = (_scales(measure)["separation"] for measure in layers[-2:])
        labels = {"alpha": setting.alpha, "sigma_w": sigma_w, "depth": depth}
        yield labels | {"separation": last, "last_factor": last / before if before else np.nan}
