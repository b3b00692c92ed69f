"""How well a fitted stable law describes its data, beside the Gaussian and Student's t."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import kolmogi

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.gaussian_and_student import (
    Distribution,
    Hole,
    Seen,
    Student,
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
    """How well the fitted stable law describes the data, beside a fitted Gaussian and Student's t.

    Attributes:
        verdict: "compatible" if neither the cdf nor the farthest value rejects the stable law,
            which stable data fails at most once in 100; "poor" if the cdf is off by more than
            noise and more than 0.05; otherwise "approximate".
        best_law: "stable", "student" or "gaussian", by Akaike's criterion.
        ks_stable, ks_gaussian, ks_student: Kolmogorov's distance from the data to each law.
        ks_noise: The distance that noise alone exceeds once in 200 samples.
        expected_beyond: How many values the stable law expects beyond the farthest one. It is
            about 1 for stable data, and far more if the data's tails are lighter.
        loglik_stable, loglik_gaussian, loglik_student: The log-likelihood of each law.
        student_df: The degrees of freedom of Student's t, at most 10,000.

    >>> import numpy as np
    >>> from stablenets import stable
    >>> goodness = stable.fit(np.random.default_rng(0).standard_t(4, 50_000)).goodness
    >>> goodness.verdict, goodness.best_law, round(goodness.student_df)
    ('approximate', 'student', 4)
    """

    verdict: str
    best_law: str
    ks_stable: float
    ks_gaussian: float
    ks_student: float
    ks_noise: float
    expected_beyond: float
    loglik_stable: float
    loglik_gaussian: float
    loglik_student: float
    student_df: float


class StableLaw(NamedTuple):
    alpha: float
    beta: float
    loc: float
    scale: float
    parameterization: str

    def logpdf(self, x: Floats) -> Floats:
        return logpdf(x, *self)

    def cdf(self, x: Floats) -> Floats:
        return cdf(x, *self)

    def sf(self, x: Floats) -> Floats:
        return sf(x, *self)


def _midranks(counts: Floats) -> Floats:
    """The empirical cdf halfway up each step, so that rounding and binning are no misfit."""
    return (np.cumsum(counts) - counts / 2) / counts.sum()


class Comparison:
    """The values beside each of the laws in PARAMETER_COUNTS. Nothing is computed until asked for.

    Where pruning left a hole, all the laws leave that hole.
    """

    def __init__(self, summary: Summary, stable: StableLaw, loc_s0: float, hole: Hole) -> None:
        self.stable, self.loc_s0, self.hole = stable, loc_s0, hole
        values = summary.values
        seen = (values <= hole[0]) | (values >= hole[1]) if hole else slice(None)
        self.values, self.counts = values[seen], summary.counts[seen].astype(float)
        self.n, self.ranks = float(self.counts.sum()), _midranks(self.counts)
        self.median = float(np.interp(0.5, self.ranks, self.values))
        self.noise = float(kolmogi(FALSE_ALARM / 2)) / math.sqrt(self.n)
        self._levels: dict[str, Floats] = {}
        self._logliks: dict[str, float] = {}

    @cached_property
    def gaussian(self) -> Student:
        return fit_gaussian(self.values, self.counts, self.hole)

    @cached_property
    def student(self) -> Student:
        return fit_student(self.values, self.counts, self.loc_s0, self.stable.scale, self.hole)

    def _seen(self, name: str) -> Seen:
        law: Distribution = getattr(self, name)
        return Seen(law, self.hole)

    def loglik(self, name: str) -> float:
        if name not in self._logliks:
            self._logliks[name] = float(self._seen(name).loglik(self.values, self.counts))
        return self._logliks[name]

    def best_law(self) -> str:
        """By Akaike's criterion."""
        return min(PARAMETER_COUNTS, key=lambda name: PARAMETER_COUNTS[name] - self.loglik(name))

    def levels(self, name: str) -> Floats:
        """The law's cdf at the values."""
        if name not in self._levels:
            self._levels[name] = self._seen(name).cdf(self.values)
        return self._levels[name]

    def distance(self, name: str) -> float:
        """Kolmogorov's."""
        return float(np.abs(self.levels(name) - self.ranks).max() + 0.5 / self.n)

    def cdf_histogram(self, name: str) -> Floats:
        """The density of the cdf values in equal bins. It is 1 throughout for the true law."""
        edges = np.linspace(0, 1, CDF_BINS + 1)[1:-1]
        below = np.interp(edges, np.r_[0, self.levels(name), 1], np.r_[0, self.ranks, 1])
        return np.diff(below, prepend=0, append=1) * CDF_BINS

    def tail(self, name: str, radii: Floats) -> Floats:
        """The law's probability of lying farther than each radius from the data's median."""
        law = self._seen(name)
        return law.cdf(self.median - radii) + law.sf(self.median + radii)

    @cached_property
    def _outward(self) -> tuple[Floats, Floats]:
        """The ascending distances from the median, and their counts."""
        distances = np.abs(self.values - self.median)
        order = np.argsort(distances, kind="stable")
        return distances[order], self.counts[order]

    @cached_property
    def expected_beyond(self) -> float:
        farthest = np.abs(self.values[[0, -1]] - self.median).max(keepdims=True)
        return self.n * float(self.tail("stable", farthest)[0])

    def hill_index(self) -> float:
        """Hill's estimate of the tail's exponent, from the √n values farthest from the median."""
        distances, counts = (array[::-1] for array in self._outward)
        most = math.isqrt(int(self.n))
        taken = np.diff(np.minimum(np.cumsum(counts), most), prepend=0)
        threshold = distances[np.searchsorted(np.cumsum(counts), most + 1)]
        with np.errstate(divide="ignore", invalid="ignore"):
            excess = taken[taken > 0] @ np.log(distances[taken > 0] / threshold)
        return most / float(excess) if 0 < excess < math.inf else math.nan

    def verdict(self) -> str:
        distance = self.distance("stable")
        if distance > max(self.noise, POOR_DISTANCE):
            return "poor"
        # Under the true law, the count expected beyond the farthest value is standard exponential.
        tail_agrees = FALSE_ALARM / 4 < math.exp(-self.expected_beyond) < 1 - FALSE_ALARM / 4
        return "compatible" if distance <= self.noise and tail_agrees else "approximate"

    def goodness(self) -> Goodness:
        measures: dict[str, Any] = {}
        for name in PARAMETER_COUNTS:
            measures |= {f"ks_{name}": self.distance(name), f"loglik_{name}": self.loglik(name)}
        return Goodness(
            verdict=self.verdict(),
            best_law=self.best_law(),
            ks_noise=self.noise,
            expected_beyond=self.expected_beyond,
            student_df=self.student.degrees,
            **measures,
        )

    def curves(self) -> dict[str, Floats]:
        """What Figure 3 and the tail plot draw."""
        distances, counts = self._outward
        beyond = 1 - _midranks(counts)
        nearest = distances[(beyond <= 0.5) & (distances > 0)][0]
        radii = np.geomspace(nearest, distances[-1], TAIL_POINTS)
        curves = {
            "radius": radii,
            "tail_data": np.exp(np.interp(radii, distances, np.log(beyond))),
            "cdf_noise": np.array(2 * math.sqrt((CDF_BINS - 1) / self.n)),  # 2 standard deviations
        }
        for name in PARAMETER_COUNTS:
            curves[f"cdf_{name}"] = self.cdf_histogram(name)
            curves[f"tail_{name}"] = self.tail(name, radii)
        return curves
