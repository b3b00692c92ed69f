"""The n log n limit, for activations that grow linearly and α < 2.

A stable vector is large when one of its terms S_j h_j is, and P(S > s) ~ C_α s^(−α) / 2. So φ(f)
has a power tail along φ(h_j) and φ(−h_j), φ being the asymptote, and these are the next atoms.
"""

from collections.abc import Callable

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.tails import tail_constant

_PARALLEL = 2.0**-46  # directions that differ by less are equal up to rounding


def tail_atoms(
    previous: SpectralMeasure, asymptote: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """The atoms and masses that the hidden sums converge to. They are exact."""
    alpha = previous.alpha
    atoms = asymptote(np.concatenate([previous.atoms, -previous.atoms]))
    masses = np.tile(previous.masses, 2) * tail_constant(alpha) / 2
    return _merge_parallel(alpha, atoms, masses)


def _merge_parallel(alpha: float, atoms: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Without this the atoms would double at each layer."""
    pivots = atoms[np.arange(len(atoms)), np.abs(atoms).argmax(axis=1)]
    alive = (pivots != 0) & (masses > 0)
    atoms, masses, pivots = atoms[alive], masses[alive], pivots[alive]
    keys = np.rint(atoms / pivots[:, None] / _PARALLEL).astype(np.int64)
    longest_first = np.argsort(-np.abs(pivots), kind="stable")
    _, first, group = np.unique(keys[longest_first], axis=0, return_index=True, return_inverse=True)
    kept = longest_first[first]
    shares = masses[longest_first] * np.abs(pivots[longest_first] / pivots[kept][group]) ** alpha
    return atoms[kept], np.bincount(group, shares, len(kept)).astype(np.float64)
