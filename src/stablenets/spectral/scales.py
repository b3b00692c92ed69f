"""The scale of a stable vector along given directions."""

import numpy as np

from stablenets.numerics.arguments import Floats

_BLOCK = 1 << 15  # projections held at a time


def log_scales(alpha: float, atoms: Floats, masses: Floats, directions: Floats) -> Floats:
    """log (Σ masses_j |t·atoms_j|^α)^(1/α) for each row t, without overflow or underflow."""
    columns, masses = np.ascontiguousarray(atoms[masses > 0].T), masses[masses > 0]
    logs = np.empty(len(directions))
    step = 1 + _BLOCK // max(len(masses), 1)
    for start in range(0, len(directions), step):
        # einsum and not BLAS, whose sums depend on the number of threads.
        sizes = np.abs(np.einsum("tk,kj->tj", directions[start : start + step], columns))
        largest = sizes.max(axis=1, initial=np.finfo(float).tiny)
        sizes /= largest[:, None]
        with np.errstate(divide="ignore"):
            relative = np.log(np.einsum("tj,j->t", sizes**alpha, masses)) / alpha
        logs[start : start + step] = np.log(largest) + relative
    return logs
