"""The spectral measures of one α at several depths, on disk."""

from collections.abc import Mapping

from stablenets.runs.arrays import read_arrays, write_arrays
from stablenets.runs.files import StrPath
from stablenets.spectral.measure import SpectralMeasure


def write_measures(path: StrPath, by_depth: Mapping[int, SpectralMeasure]) -> None:
    parts = {
        f"depth{depth}_{part}": getattr(measure, part)
        for depth, measure in by_depth.items()
        for part in ("alpha", "atoms", "masses")
    }
    write_arrays(path, parts)


def read_measure(path: StrPath, depth: int) -> SpectralMeasure:
    parts = read_arrays(path)
    alpha, atoms, masses = (parts[f"depth{depth}_{part}"] for part in ("alpha", "atoms", "masses"))
    return SpectralMeasure(float(alpha), atoms, masses)
