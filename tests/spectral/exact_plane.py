"""Densities in the plane by methods that share nothing with the product's."""

import mpmath
import numpy as np
from scipy.interpolate import make_interp_spline


def cauchy_density(atoms, masses, points):
    """At α = 1 the scale is linear between the atoms' normals, so each arc has a closed form."""
    atoms = atoms * masses[:, None] * np.where(np.signbit(atoms[:, 1:]), -1, 1)
    with mpmath.workdps(60):
        atoms = [mpmath.mpc(*atom) for atom in atoms if atom.any()]
        atoms.sort(key=mpmath.arg)
        normals = [1j * atom / abs(atom) for atom in (*atoms, -atoms[0])]
        arcs, form = [], mpmath.fsum(atoms)
        for atom, start, end in zip(atoms, normals, normals[1:], strict=False):
            form -= 2 * atom
            ends = [((form * e.conjugate()).real, e.real, e.imag) for e in (start, end)]
            arcs.append(((end * start.conjugate()).imag, ends))

        def density(x, y):
            return mpmath.fsum(
                sine / mpmath.fprod(mpmath.mpc(scale, a * x + b * y) for scale, a, b in ends)
                for sine, ends in arcs
            ).real / (2 * mpmath.pi**2)

        return np.array([float(density(*map(float, point))) for point in points])


def isotropic_density(alpha, radius):
    """For the characteristic function exp(−|t|^α), by its series at infinity."""
    n = np.arange(1, 25)
    sizes = [float(mpmath.gamma(1 + k * alpha / 2) ** 2 / mpmath.factorial(k)) for k in n]
    terms = -((-1) ** n) * sizes * np.sin(n * np.pi * alpha / 2) * (2 / radius) ** (n * alpha)
    return terms.sum() / (np.pi * radius) ** 2


def fourier_density(alpha, atoms, masses, points, order=16):
    """The inversion integral in polar form, with a panel between every two cusps.

    Its absolute error, about 1e-14 for a round law of unit scale, limits it to the nearer tail.
    """
    log_t = np.arange(-32, np.log(100) / alpha, 0.04) + 1j * min(np.pi / 2, np.pi / 4 / alpha)
    log_z = np.arange(-22, 12, 0.01)
    terms = np.exp(2 * log_t - np.exp(alpha * log_t)) * 0.04
    radial = (np.exp(1j * np.exp(log_z)[:, None] * np.exp(log_t)) @ terms).real
    radial = make_interp_spline(log_z, radial, k=9)
    around = np.outer([-1, 1], np.geomspace(1e-7, 1.5, 40)).ravel()
    cusps, rays = (np.arctan2(v[:, 0], -v[:, 1]) for v in (atoms, points))
    edges = np.unique(np.r_[0, cusps, rays, np.add.outer(rays, around).ravel()] % np.pi)
    x, weights = np.polynomial.legendre.leggauss(order)
    x, weights = (x + 1) / 2, weights / 2
    x, weights = x**3 * (10 - 15 * x + 6 * x**2), 30 * (x * (1 - x)) ** 2 * weights
    lengths = np.diff(edges, append=np.pi)[:, None]
    angles, weights = (edges[:, None] + lengths * x).ravel(), (lengths * weights).ravel()
    normals = np.c_[np.cos(angles), np.sin(angles)]
    blocks = np.array_split(normals, 1 + len(normals) // 200)
    scales = np.concatenate([np.abs(b @ atoms.T) ** alpha @ masses for b in blocks]) ** (1 / alpha)
    z = np.abs(points @ normals.T) / scales
    return radial(np.log(np.maximum(z, np.exp(-22)))) @ (weights / scales**2) / (2 * np.pi**2)
