"""Prints the tables on the density in the plane in docs/accuracy.md."""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit
from scipy.stats import qmc

from stablenets import Network, SpectralMeasure, stable
from stablenets.spectral.ridge import ridge_frame

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from spectral.exact_plane import cauchy_density, fourier_density

INPUTS = np.array([[-0.5], [1.0]])


def points_at(measure, radii, count):
    """Radii × `count` points, half of them on ridges. Radii are in scales along and across."""
    rng = np.random.default_rng(2027)
    frame = ridge_frame(measure.alpha, measure.atoms, measure.masses)
    ridges = frame.standardised(rng.choice(measure.atoms, count // 2))
    units = np.r_[ridges, rng.normal(size=ridges.shape)]
    units /= np.hypot(*units.T)[:, None]
    return np.array([frame.restored(radius * units) for radius in radii])


def show(label, found, exact):
    errors = np.abs(found / exact.reshape(found.shape) - 1).max(axis=1)
    print(f"| {label} | {' | '.join(f'{error:.0e}' for error in errors)} |", flush=True)


def header(label, radii):
    print(f"\n| {label} | {' | '.join(f'{r:g}' for r in radii)} |\n|{'---|' * (len(radii) + 1)}")


def two_atoms():
    radii = np.array([1, 5, 10, 30, 1e3, 1e9])
    header("two atoms: α \\ scales", radii)
    atoms = np.array([[1, 1], [1, 1.125]])
    for alpha in (0.25, 0.5, 1, 1.5, 1.9, 1.99, 1.999999):
        angles = np.r_[0, np.geomspace(1e-9, np.pi / 4, 500)]
        weights = radii[:, None, None] * np.c_[np.cos(angles), -np.sin(angles)]
        exact = stable.pdf(weights, alpha).prod(axis=-1) * 8
        show(alpha, SpectralMeasure(alpha, atoms).pdf(weights @ atoms), exact)


def computed_limits():
    radii = np.array([1, 10, 30, 100])
    header("a limit's atoms: α \\ scales", radii)
    for alpha in (0.5, 1.5, 1.9):
        limit = Network(alpha, 2).limit(INPUTS)
        points = points_at(limit, radii, 8)
        exact = fourier_density(alpha, limit.atoms, limit.masses, points.reshape(-1, 2))
        show(alpha, limit.pdf(points), exact)
    radii = np.array([1, 30, 1e3, 1e9])
    header("at depth 10: α \\ scales", radii)
    limit = Network(1, 10).limit(INPUTS)
    points = points_at(limit, radii, 8)
    exact = cauchy_density(limit.atoms, limit.masses, points.reshape(-1, 2))
    show(1, limit.pdf(points), exact)


def true_limits(count=1 << 20):
    """At depth 2 the limit is an integral over one weight and one bias."""
    radii = np.array([30, 100, 300, 1000])
    header("the true limit at depth 2: α \\ scales", radii)
    odds, knots = logit(qmc.Sobol(2, seed=0).random(count) + 2.0**-32), np.linspace(-23, 23, 4001)
    for alpha in (0.5, 1, 1.5):
        draws = np.sinh(CubicSpline(knots, np.arcsinh(stable.ppf(expit(knots), alpha)))(odds))
        atoms = np.r_[np.tanh(draws[:, :1] * INPUTS.T + draws[:, 1:]), [[1, 1]]]
        true = SpectralMeasure(alpha, atoms, np.r_[np.full(count, 1 / count), 1])
        limit = Network(alpha, 2).limit(INPUTS)
        points = points_at(limit, radii, 200)[:, 100:]  # the atoms of a rule are no true ridges
        show(alpha, limit.pdf(points), true.pdf(points))


if __name__ == "__main__":
    two_atoms()
    computed_limits()
    true_limits()
