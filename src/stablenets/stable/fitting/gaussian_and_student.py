"""The Gaussian and Student's t, fitted by maximum likelihood to ascending values with counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import betaln, ndtr, stdtr

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.newton import climb
from stablenets.stable.fitting.sample_quadrature import quadrature_nodes

MOST_DEGREES = 1e4  # beyond this, Student's t is as good as Gaussian
HEAVIEST_USUAL = 0.4  # degrees of freedom; a fit with fewer may have settled on a spike
FAR = 8.0  # a ratio of scales
MOST_RESTARTS = 6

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

    def loglik(self, values: Floats, counts: Floats) -> Any:
        """One number, or one for each law if the law's parameters are columns."""
        outside = self.below + self.above if self.hole else 1.0
        logs = self.law.logpdf(values) - np.log(np.where(outside > 0, outside, np.inf))
        return (counts * logs).sum(axis=-1)


@dataclass(frozen=True)
class Student:
    """Student's t, or with infinite degrees of freedom the Gaussian."""

    degrees: Any  # numbers, or columns of them for several laws at once
    loc: Any
    scale: Any

    def logpdf(self, x: Floats) -> Floats:
        degrees, z = self.degrees, (x - self.loc) / self.scale
        if np.isinf(degrees).all():
            return -(z * z + math.log(2 * math.pi)) / 2 - np.log(self.scale)
        constant = betaln(degrees / 2, 0.5) + np.log(np.sqrt(degrees) * self.scale)
        with np.errstate(divide="ignore"):  # log(1 + z² / degrees), where z² may overflow
            spread = np.logaddexp(0, 2 * np.log(np.abs(z)) - np.log(degrees))
        return -(degrees + 1) / 2 * spread - constant

    def cdf(self, x: Floats) -> Floats:
        z = (x - self.loc) / self.scale
        return ndtr(z) if np.isinf(self.degrees).all() else stdtr(self.degrees, z)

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
        return Seen(law_at(*points.T[:, :, None]), hole).loglik(nodes, weights)

    with np.errstate(all="ignore"):
        found = climb(logliks, np.array(start), np.ones(len(start)), counts.sum(), 1e-4)
    return law_at(*found.point.tolist())


def fit_gaussian(values: Floats, counts: Floats, hole: Hole = None) -> Student:
    mean = float(np.average(values, weights=counts))
    reach = float(np.abs(values - mean).max())  # keeps the squares in range
    deviation = reach * math.sqrt(np.average(((values - mean) / reach) ** 2, weights=counts))

    def law_at(shift: float, stretch: float) -> Student:
        return Student(math.inf, mean + shift * deviation, deviation * np.exp(stretch))

    return _best(law_at, [0, 0], values, counts, hole) if hole else law_at(0, 0)


def _student_near(values: Floats, counts: Floats, start: Student, hole: Hole) -> Student:
    def law_at(heaviness: float, shift: float, stretch: float) -> Student:
        degrees = 1 / (heaviness**2 + 1 / MOST_DEGREES)  # the bound is a stationary point
        return Student(degrees, start.loc + shift * start.scale, start.scale * np.exp(stretch))

    return _best(law_at, [min(start.degrees, 100) ** -0.5, 0, 0], values, counts, hole)


def fit_student(
    values: Floats, counts: Floats, loc: float, scale: float, hole: Hole = None
) -> Student:
    """`loc` and `scale` are first guesses."""
    start = Student(4, loc, scale)
    found = _student_near(values, counts, start, hole)
    if found.degrees > HEAVIEST_USUAL and 1 / FAR < found.scale / scale < FAR:
        return found
    # A crowd of tiny values gives several maxima, and nodes serve only near their own start.
    gaussian = fit_gaussian(values, counts, hole)
    laws = [found, Student(MOST_DEGREES, gaussian.loc, gaussian.scale)]
    for law in laws[:2]:
        for _ in range(MOST_RESTARTS):
            laws.append(_student_near(values, counts, law, hole))
            ratio, law = laws[-1].scale / law.scale, laws[-1]
            if 1 / FAR < ratio < FAR or not 1e-100 < law.scale / gaussian.scale < 1e100:
                break
    logliks = [Seen(law, hole).loglik(values, counts) for law in laws]
    return laws[int(np.nanargmax(logliks))]
