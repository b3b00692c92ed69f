"""Prints the law's table in docs/accuracy.md: `law_accuracy.py [POINTS_PER_REGION [SEED]]`."""

import math
import sys
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import levy_stable

from stablenets import stable

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from stable.exact_law import by_zolotarev
from stable.hard_points import REGIONS, hard_points, in_a_crowd, relative_error

__all__ = ["by_zolotarev", "scipy_value"]

FUNCTIONS = ("pdf", "cdf", "sf")


def scipy_value(function, x, alpha, beta, parameterization):
    previous, levy_stable.parameterization = levy_stable.parameterization, parameterization
    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(levy_stable, function)(x, alpha, beta)
    except (ArithmeticError, RuntimeError, ValueError):
        return math.nan
    finally:
        levy_stable.parameterization = previous


def quantile_error(point, exact):
    """ppf's error at the exact smaller tail, relative to x or, if that is less, to the tail."""
    (x, alpha, beta, convention), (density, below, above) = point, exact
    sign, tail = (1, below) if below < above else (-1, above)
    found = sign * stable.ppf(float(tail), alpha, sign * beta, parameterization=convention)
    return float(abs(found - x) / max(abs(x), tail / density))


def errors_at(point, exact):
    """Ours alone, ours in a large array, our ppf, and SciPy's."""
    x, alpha, beta, convention = point
    alone, crowded, theirs = [], [], []
    for name, value in zip(FUNCTIONS, exact, strict=True):
        function = getattr(stable, name)
        alone.append(relative_error(function(x, alpha, beta, parameterization=convention), value))
        crowded.append(relative_error(in_a_crowd(function, *point), value))
        theirs.append(relative_error(scipy_value(name, *point), value))
    return max(alone), max(crowded), quantile_error(point, exact), max(theirs)


def main(count=150, seed=2027):
    print("| region | alone | in an array | `ppf` | SciPy: median | worst | over 1e-6 |")
    print("|---|---|---|---|---|---|---|")
    for region in REGIONS:
        errors = np.array([errors_at(*case) for case in hard_points(region, count, seed)])
        cells = [f"{error:.0e}" for error in errors[:, :3].max(axis=0)]
        theirs = errors[:, 3]
        cells += [
            f"{np.median(theirs):.0e}",
            f"{theirs.max():.0e}",
            f"{np.mean(theirs > 1e-6):.0%}",
        ]
        print(f"| {region} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
