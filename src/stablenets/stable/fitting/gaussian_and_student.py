"""The Gaussian and Student's t, fitted by maximum likelihood to ascending values with counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import betaln, ndtr, stdtr

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.newton import climb
from stablenets.stable.fitting.sample_quadrature import quadrature_nodes

MOST_DEGREES = 1e4  # beyond this, Student's t is as good as Gaussian

Hole = tuple[float, float] | None  # an interval that pruning has emptied


class Distribution(Protocol):
    def logpdf(self, x: Floats) -> Floats: ...

    def cdf(self, x: Floats) -> Floats: ...

    def sf(self, x: Floats) -> Floats: ...


class Seen:
    """A law as pruning leaves it: given that the value lies outside the hole."""

    def __init__(self, law: Distribution, hole: Hole) -> None:
        self.law, self.hole = law, hole
        if hole:
            self.below, self.above = law.cdf(np.array(hole[0])), law.sf(np.array(hole[1]))

    def cdf(self, x: Floats) -> Floats:
        if not self.hole:
            return self.law.cdf(x)
        left = self.law.cdf(np.minimum(x, self.hole[0]))
        right = self.above - self.law.sf(np.maximum(x, self.hole[1]))
        return (left + np.where(x > self.hole[1], right, 0)) / (self.below + self.above)

    def sf(self, x: Floats) -> Floats:
        if not self.hole:
            return self.law.sf(x)
        beyond_hole = self.law.sf(x) / (self.below + self.above)
        return np.where(x > self.hole[1], beyond_hole, 1 - self.cdf(x))

    def loglik(self, values: Floats, counts: Floats) -> float:
        outside = self.below + self.above if self.hole else 1.0
        total = (counts * self.law.logpdf(values)).sum()
        return float(total - counts.sum() * math.log(outside)) if outside > 0 else -math.inf


@dataclass(frozen=True)
class Student:
    """Student's t, or with infinite degrees of freedom the Gaussian."""

    degrees: float
    loc: float
    scale: float

    def logpdf(self, x: Floats) -> Floats:
        degrees, z = self.degrees, (x - self.loc) / self.scale
        if math.isinf(degrees):
            return -(z * z + math.log(2 * math.pi)) / 2 - math.log(self.scale)
        constant = betaln(degrees / 2, 0.5) + math.log(math.sqrt(degrees) * self.scale)
        with np.errstate(divide="ignore"):  # log(1 + z² / degrees), where z² may overflow
            spread = np.logaddexp(0, 2 * np.log(np.abs(z)) - math.log(degrees))
        return -(degrees + 1) / 2 * spread - constant

    def cdf(self, x: Floats) -> Floats:
        z = (x - self.loc) / self.scale
        return ndtr(z) if math.isinf(self.degrees) else stdtr(self.degrees, z)

    def sf(self, x: Floats) -> Floats:
        return self.cdf(2 * self.loc - x)


def _best(
    law_at: Callable[..., Student], start: list[float], values: Floats, counts: Floats, hole: Hole
) -> Student:
    """The search runs on a few nodes that stand for all the values."""
    first = law_at(*start)
    nodes, weights = quadrature_nodes(
        np.arcsinh((values - first.loc) / first.scale), counts, 0.25, 4
    )
    nodes = first.loc + first.scale * np.sinh(nodes)

    def logliks(points: Floats) -> Floats:
        return np.array([Seen(law_at(*point), hole).loglik(nodes, weights) for point in points])

    with np.errstate(all="ignore"):
        found = climb(logliks, np.array(start), np.ones(len(start)), counts.sum(), 1e-4)
    return law_at(*found.point.tolist())


def fit_gaussian(values: Floats, counts: Floats, hole: Hole = None) -> Student:
    mean = float(np.average(values, weights=counts))
    reach = float(np.abs(values - mean).max())  # keeps the squares in range
    deviation = reach * math.sqrt(np.average(((values - mean) / reach) ** 2, weights=counts))

    def law_at(shift: float, stretch: float) -> Student:
        return Student(math.inf, mean + shift * deviation, deviation * math.exp(stretch))

    return _best(law_at, [0, 0], values, counts, hole) if hole else law_at(0, 0)


def fit_student(
    values: Floats, counts: Floats, loc: float, scale: float, hole: Hole = None
) -> Student:
    """`loc` and `scale` are robust first guesses."""

    def law_at(heaviness: float, shift: float, stretch: float) -> Student:
        degrees = 1 / (heaviness**2 + 1 / MOST_DEGREES)  # the bound is a stationary point
        return Student(degrees, loc + shift * scale, scale * math.exp(stretch))

    return _best(law_at, [0.5, 0, 0], values, counts, hole)
