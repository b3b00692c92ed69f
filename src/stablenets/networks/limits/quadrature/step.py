"""The moment E |t·φ(f)|^α of a stable vector f, by quadrature, for k ≤ 2."""

import math

import numpy as np

from stablenets.networks.limits.quadrature.gaussian import gaussian_quadrature
from stablenets.networks.limits.quadrature.line import line_quadrature
from stablenets.networks.limits.quadrature.merging import merged_by_direction
from stablenets.networks.limits.quadrature.moment import Moment
from stablenets.networks.limits.quadrature.polar import polar_quadrature
from stablenets.numerics.arguments import Floats
from stablenets.spectral.inversion.charts import detail_for_scattered
from stablenets.spectral.measure import SpectralMeasure
from stablenets.spectral.ridge import ridge_frame
from stablenets.spectral.scales import log_scales

_ATOMS = 2_500


def moment_by_quadrature(
    measure: SpectralMeasure, moment: Moment, fineness: float, scattered: bool
) -> tuple[Floats, Floats]:
    """Atoms and masses with Σ masses_j |t·atoms_j|^α ≈ E |t·φ(f)|^α for every t.

    `scattered` says that the measure's atoms lie anyhow, unlike those that this function returns.
    """
    alpha = measure.alpha
    if measure.dimension == 1:
        atoms, masses = line_quadrature(moment, measure.scale([[1.0]]), fineness)
        return np.exp(log_scales(alpha, atoms, masses, np.ones((1, 1))))[None], np.ones(1)

    atoms, masses = measure.atoms[measure.masses > 0], measure.masses[measure.masses > 0]
    frame = ridge_frame(alpha, atoms, masses)
    if frame.width == 0:
        atoms, masses = line_quadrature(moment, frame.restored(np.array([[1.0, 0]]))[0], fineness)
    elif alpha == 2:
        atoms, masses = gaussian_quadrature(moment, frame, fineness)
    else:
        detail = detail_for_scattered(alpha, len(atoms)) if scattered else 1.0
        if len(atoms) > 4 * _ATOMS:
            atoms, masses = merged_by_direction(
                alpha, frame.standardised(atoms), masses, 4 * _ATOMS
            )
            atoms = frame.restored(atoms)
        atoms, masses = polar_quadrature(moment, atoms, masses, frame, fineness, detail)

    if alpha == 2:
        return ridge_frame(alpha, atoms, masses).restored(np.eye(2)), np.ones(2)
    return merged_by_direction(alpha, atoms, masses, math.ceil(_ATOMS * fineness))
