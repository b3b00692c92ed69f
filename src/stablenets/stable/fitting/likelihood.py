"""The log-likelihood of observations near one law, in coordinates that suit the search."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.observations import Observations
from stablenets.stable.fitting.sample_quadrature import panel_of, quadrature_nodes
from stablenets.stable.integral import LOG_CDF, LOG_PDF, LOG_SF, log_law
from stablenets.stable.parameters import LEAST_ALPHA, s0_shift

# Below this α the law has a sharp peak at its S1 location, which is then the one to search for.
PEAKED = 0.7
COARSE, FINE = (0.7, 3), (0.35, 5)  # panel width and nodes per panel
WIDE_CELL = 1 / 64  # of its distance from the peak; a narrower cell counts as its midpoint
HALF_RANGE = (2 - LEAST_ALPHA) / 2


class Law(NamedTuple):
    """A law for standardised data."""

    alpha: float
    beta: float
    loc: float
    scale: float
    s1: bool  # whether `loc` is the S1 location


@dataclass(frozen=True)
class Problem:
    data: Observations  # standardised
    unit: float  # by which they were divided; the S1 location at α = 1 depends on it
    free: np.ndarray  # which of α, β, loc and scale are fitted
    censored: bool = True  # the hole's count is all that fell there; else it is not used

    def shift(self, law: Law) -> float:
        return float(s0_shift(law.alpha, law.beta, law.scale * self.unit)) / self.unit

    def located(self, law: Law, s1: bool) -> Law:
        """The same law, with its location in S1 or in S0."""
        if s1 == law.s1:
            return law
        return law._replace(loc=law.loc + (-1 if s1 else 1) * self.shift(law), s1=s1)

    def peak(self, law: Law) -> tuple[float, float]:
        """Roughly where the density peaks, and the width over which it changes there."""
        width = math.exp((math.lgamma(1 / law.alpha) - math.lgamma(3 / law.alpha)) / 2)
        return self.located(law, law.alpha < PEAKED).loc, width * law.scale

    def focus(self, law: Law) -> tuple[float, float]:
        """The peak, widened to the nearest value: no detail finer than that is ever seen."""
        centre, width = self.peak(law)
        index = int(np.searchsorted(self.data.values, centre))
        nearest = np.abs(self.data.values[max(index - 1, 0) : index + 1] - centre).min()
        return centre, max(width, min(float(nearest), law.scale))


def log_between(at_lower: Floats, at_upper: Floats) -> Floats:
    """Log probabilities of intervals, from the rows of `log_law` at their ends."""
    left = at_upper[LOG_CDF] < at_lower[LOG_SF]
    whole = np.where(left, at_upper[LOG_CDF], at_lower[LOG_SF])
    excluded = np.where(left, at_lower[LOG_CDF], at_upper[LOG_SF])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(excluded < whole, whole + np.log(-np.expm1(excluded - whole)), -np.inf)


class Likelihood:
    """A function of the free ones of (a, b, loc, log scale), valid near the law `about`.

    α = 1.05 + 0.95 cos a and β = sin b fold the bounds into ordinary stationary points.
    """

    def __init__(self, problem: Problem, about: Law, rule: tuple[float, int]):
        data, self.problem = problem.data, problem
        self.about = problem.located(about, about.alpha < PEAKED) if problem.free[2] else about
        self.centre, self.width = problem.focus(about)
        distance = data.values - self.centre
        cell = data.rounded & (data.upper - data.lower > WIDE_CELL * (abs(distance) + self.width))
        self.rule = rule
        self.sample = np.arcsinh(distance[~cell] / self.width), data.counts[~cell]
        self.nodes, self.weights = quadrature_nodes(*self.sample, *rule)
        ends = np.r_[data.lower[cell], data.upper[cell], data.hole or ()]
        self.edges, self.edge_of_end = np.unique(ends, return_inverse=True)
        self.cell_counts, self.n = data.counts[cell], float(data.counts.sum())
        alpha, beta, loc, scale, _ = self.about
        angle = math.acos(min(1, max(-1, (alpha - 2) / HALF_RANGE + 1)))
        self.start = np.array([angle, math.asin(beta), loc, math.log(scale)])[problem.free]
        self.units = np.array([min(alpha, 0.6), 1, self.width, max(1, 1 / alpha)])[problem.free]

    def parameters(self, points: Floats) -> Floats:
        """α, β, loc and scale, as four rows with a column for each point."""
        full = np.zeros((4, len(points)))
        full[self.problem.free] = points.T
        alpha = np.maximum(2 - 2 * HALF_RANGE * np.sin(full[0] / 2) ** 2, LEAST_ALPHA)
        moved = np.array([alpha, np.sin(full[1]), full[2], np.exp(full[3])])
        return np.where(self.problem.free[:, None], moved, np.array(self.about[:4])[:, None])

    def law(self, point: Floats) -> Law:
        alpha, beta, loc, scale = self.parameters(point[None])[:, 0].tolist()
        return Law(alpha, beta, loc, scale, self.about.s1)

    def strayed(self, point: Floats) -> bool:
        """Whether the nodes should be placed anew."""
        law = self.law(point)
        centre, width = self.problem.focus(law)
        slack = 2 ** max(1, 0.6 / law.alpha)  # the width is very sensitive to a small α
        moved = abs(centre - self.centre) > 0.5 * self.width
        return moved or not 1 / slack < width / self.width < slack

    def logs(self, points: Floats, x: Floats, tails: bool) -> Floats:
        """The rows of `log_law`, each with a row for every point and a column for every x."""
        alpha, beta, loc, scale = self.parameters(points)[:, :, None]
        if self.about.s1 and (alpha == 1).any():
            unit = self.problem.unit
            loc = loc + s0_shift(1.0, beta * (alpha == 1), scale * unit) / unit
        z = ((x - loc) / scale).ravel()
        logs = log_law(z, alpha.repeat(len(x)), beta.repeat(len(x)), self.about.s1, tails)
        logs = logs.reshape(3, len(points), len(x))
        logs[LOG_PDF] -= np.log(scale)
        return logs

    def _terms(self, points: Floats, nodes: Floats, weights: Floats) -> Floats:
        return (
            self.logs(points, self.centre + self.width * np.sinh(nodes), False)[LOG_PDF] * weights
        )

    def rule_error(self, point: Floats) -> float:
        """How much the log-likelihood changes on halving the panels, summed over them in size."""
        width, order = self.rule
        finer, weights = quadrature_nodes(*self.sample, width / 2, order)
        nodes = np.r_[self.nodes, finer]
        terms = self._terms(point[None], nodes, np.r_[self.weights, -weights])[0]
        panels = np.unique(panel_of(nodes, width), return_inverse=True)[1]
        return float(np.abs(np.bincount(panels, terms)).sum())

    def __call__(self, points: Floats) -> Floats:
        total = self._terms(points, self.nodes, self.weights).sum(axis=1)
        if len(self.edges) == 0:
            return total
        cells, ends = len(self.cell_counts), self.logs(points, self.edges, True)
        ends = ends[..., self.edge_of_end]
        in_cells = log_between(ends[..., :cells], ends[..., cells : 2 * cells])
        total += (in_cells * self.cell_counts).sum(axis=1)
        if self.problem.data.hole is None:
            return total
        if self.problem.censored:
            return total + self.problem.data.in_hole * log_between(ends[..., -2], ends[..., -1])
        with np.errstate(invalid="ignore"):
            return total - self.n * np.logaddexp(ends[LOG_CDF, :, -2], ends[LOG_SF, :, -1])
