"""How well a fitted stable law describes its data, beside the Gaussian and Student's t."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import kolmogi

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.estimation import Fit
from stablenets.stable.fitting.gaussian_and_student import (
    Distribution,
    Hole,
    Seen,
    fit_gaussian,
    fit_student,
)
from stablenets.stable.law import cdf, logpdf, sf
from stablenets.stable.summary import Summary

FALSE_ALARM = 0.01  # how often truly stable data may be called anything but "compatible"
POOR_DISTANCE = 0.05  # a cdf that is off by more than this, and more than noise, is a poor fit
CDF_BINS = 40
TAIL_POINTS = 80

PARAMETER_COUNTS = {"gaussian": 2, "student": 3, "stable": 4}


@dataclass(frozen=True)
class Goodness:
    measures: dict[str, Any]  # columns of weight_fits.csv; docs/models.md explains them
    curves: dict[str, Floats]  # what Figure 3 and the tail plot draw


@dataclass(frozen=True)
class _StableLaw:
    fit: Fit

    def _evaluate(self, function: Any, x: Floats) -> Floats:
        fit = self.fit
        return function(x, fit.alpha, fit.beta, fit.loc_s0, fit.scale, parameterization="S0")

    def logpdf(self, x: Floats) -> Floats:
        return self._evaluate(logpdf, x)

    def cdf(self, x: Floats) -> Floats:
        return self._evaluate(cdf, x)

    def sf(self, x: Floats) -> Floats:
        return self._evaluate(sf, x)


def _midranks(counts: Floats) -> Floats:
    """The empirical cdf halfway up each step, so that rounding and binning are no misfit."""
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def cdf_distance(levels: Floats, counts: Floats) -> float:
    """Kolmogorov's distance, given the law's cdf at the sorted values."""
    return float(np.abs(levels - _midranks(counts)).max() + 0.5 / counts.sum())


def cdf_histogram(levels: Floats, counts: Floats) -> Floats:
    """The density of the cdf values in equal bins. It is 1 throughout for the true law."""
    edges = np.linspace(0, 1, CDF_BINS + 1)[1:-1]
    below = np.interp(edges, np.r_[0, levels, 1], np.r_[0, _midranks(counts), 1])
    return np.diff(below, prepend=0, append=1) * CDF_BINS


def _tail_of_data(values: Floats, counts: Floats, centre: float) -> tuple[Floats, Floats]:
    """Distances from the centre, from the median one to the largest, and the share that far out."""
    distances = np.abs(values - centre)
    outward = np.argsort(distances, kind="stable")
    distances, beyond = distances[outward], 1 - _midranks(counts[outward])
    nearest = distances[(beyond <= 0.5) & (distances > 0)][0]
    radii = np.geomspace(nearest, distances[-1], TAIL_POINTS)
    return radii, np.exp(np.interp(radii, distances, np.log(beyond)))


def _verdict(distance: float, noise: float, expected_beyond: float) -> str:
    if distance > max(noise, POOR_DISTANCE):
        return "poor"
    # Under the true law, the count expected beyond the farthest value is standard exponential.
    tail_agrees = FALSE_ALARM / 4 < math.exp(-expected_beyond) < 1 - FALSE_ALARM / 4
    return "compatible" if distance <= noise and tail_agrees else "approximate"


def _outside_hole(summary: Summary, hole: Hole) -> tuple[Floats, Floats]:
    values = summary.values
    seen = (values <= hole[0]) | (values >= hole[1]) if hole else slice(None)
    return values[seen], summary.counts[seen].astype(float)


def assess(summary: Summary, fit: Fit) -> Goodness:
    """Compare the laws on the fitted values. Where pruning left a hole, all leave that hole."""
    hole = fit.hole
    values, counts = _outside_hole(summary, hole)
    n, centre = float(counts.sum()), float(np.interp(0.5, _midranks(counts), values))
    stable = _StableLaw(fit)
    gaussian = fit_gaussian(values, counts, hole)
    student = fit_student(values, counts, fit.loc_s0, fit.scale, hole)
    laws: dict[str, Distribution] = {"stable": stable, "gaussian": gaussian, "student": student}

    radii, beyond = _tail_of_data(values, counts, centre)
    curves = {"radius": radii, "tail_data": beyond}
    measures: dict[str, Any] = {}
    for name, law in laws.items():
        seen = Seen(law, hole)
        levels = seen.cdf(values)
        measures[f"ks_{name}"] = cdf_distance(levels, counts)
        known = law is stable and not hole
        measures[f"loglik_{name}"] = fit.loglik if known else seen.loglik(values, counts)
        curves[f"cdf_{name}"] = cdf_histogram(levels, counts)
        curves[f"tail_{name}"] = seen.cdf(centre - radii) + seen.sf(centre + radii)
    curves["cdf_noise"] = np.array(2 * math.sqrt((CDF_BINS - 1) / n))  # two standard deviations

    noise = float(kolmogi(FALSE_ALARM / 2)) / math.sqrt(n)
    expected_beyond = n * float(curves["tail_stable"][-1])
    akaike = {name: count - measures[f"loglik_{name}"] for name, count in PARAMETER_COUNTS.items()}
    measures |= {
        "ks_noise": noise,
        "expected_beyond": expected_beyond,
        "verdict": _verdict(measures["ks_stable"], noise, expected_beyond),
        "student_df": student.degrees,
        "best_law": min(akaike, key=akaike.__getitem__),
    }
    return Goodness(measures, curves)
