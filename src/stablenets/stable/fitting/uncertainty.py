"""How well a maximum is determined: standard errors, α's interval, and the effect of binning."""

import math
from dataclasses import replace

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.stable.fitting.likelihood import COARSE, Law, Likelihood
from stablenets.stable.fitting.newton import climb
from stablenets.stable.fitting.sample_quadrature import quadrature_nodes
from stablenets.stable.fitting.search import Maximum, ascend
from stablenets.stable.integral import LOG_PDF
from stablenets.stable.parameters import LEAST_ALPHA

Z_95 = 1.959963984540054
ON_BOUND = 0.03  # standard errors of the folded coordinate: a log-likelihood of 5e-4
FEW_FOR_A_PEAK = 30_000  # values
NAMES = ("alpha", "beta", "loc", "loc_s0", "scale")


class Estimate:
    """A maximum, moved onto the bounds that it touches, with its covariance within them."""

    def __init__(self, found: Maximum):
        self.found, self.likelihood = found, found.likelihood
        self.problem = found.likelihood.problem
        point, information, free = found.climb.point, found.climb.information, self.problem.free
        index = np.flatnonzero(free)
        folds = np.where(index == 0, 0, np.pi / 2)
        bounds = folds + np.pi * np.rint((point - folds) / np.pi)
        distance = np.abs(point - bounds)
        touches = (index < 2) & (distance * np.sqrt(np.abs(np.diag(information))) < ON_BOUND)
        touches &= distance < 0.03
        self.point = np.where(touches, bounds, point)
        self.law = self.likelihood.law(self.point)
        self.on_bound = np.zeros(4, bool)
        self.on_bound[index] = touches
        if self.on_bound[0]:
            self.law = self.law._replace(alpha=2.0 if self.law.alpha > 1 else LEAST_ALPHA)
        if self.law.alpha == 2 and free[1]:  # β has no effect
            self.law, self.on_bound[1] = self.law._replace(beta=0.0), True
        # A sharp peak on one of few values is far narrower than the true uncertainty.
        self.on_a_value = (
            free[2]
            and self.law.s1
            and self.likelihood.n < FEW_FOR_A_PEAK
            and not self.problem.data.rounded.any()
        )
        self.inner = ~self.on_bound[index]
        information = information[np.ix_(self.inner, self.inner)]
        try:
            root = np.linalg.inv(np.linalg.cholesky(information))
        except np.linalg.LinAlgError:
            root = np.full(information.shape, np.nan)
        self.covariance = root.T @ root
        self.spacing = found.climb.spacing[self.inner]
        self.moves = np.diag(found.climb.spacing)[self.inner]
        changes = [
            self.reported(self.likelihood.law(self.point + move))
            - self.reported(self.likelihood.law(self.point - move))
            for move in self.moves
        ]
        self.jacobian = np.reshape(changes, (-1, len(NAMES))).T / (2 * self.spacing)

    def reported(self, law: Law) -> Floats:
        """The values of NAMES."""
        s1, s0 = (self.problem.located(law, s1).loc for s1 in (True, False))
        return np.array([law.alpha, law.beta, s1, s0, law.scale])

    def standard_errors(self) -> Floats:
        """From the observed information: 0 for a pinned parameter, NaN for one on a bound."""
        errors = np.sqrt(((self.jacobian @ self.covariance) * self.jacobian).sum(axis=1))
        if self.on_a_value:
            # In simulations the true location is among so many nearest values 19 times in 20.
            neighbours = int(8 + 0.55 * math.sqrt(self.likelihood.n))
            distances = np.sort(np.abs(self.problem.data.values - self.law.loc))
            errors[2:4] = np.maximum(errors[2:4], distances[:neighbours][-1] / Z_95)
        errors[:2][self.on_bound[:2]] = np.nan
        return errors

    def binning_error(self) -> float:
        """A bound on how far α would move if each bin's mean were replaced by its values.

        With h the influence of a value on α, a bin moves α by at most count · variance · |h″| / 2,
        and its variance is at most (greatest − mean)(mean − least).
        """
        data, f = self.problem.data, self.likelihood
        mixed = ~data.rounded & (data.lower < data.values) & (data.values < data.upper)
        if not mixed.any() or not self.jacobian[0].any():
            return 0.0
        values = data.values[mixed]
        local = np.hypot(values - f.centre, f.width)  # the length over which h bends
        spread = (data.upper[mixed] - values) / local * (values - data.lower[mixed]) / local
        spread = data.counts[mixed] * spread + 1e-300
        s, weights = quadrature_nodes(np.arcsinh((values - f.centre) / f.width), spread, *COARSE)
        probe = 0.01
        x = f.centre + f.width * (np.sinh(s) + probe * np.cosh(s) * np.array([[-1], [0], [1]]))
        logs = f.logs(self.point + np.r_[self.moves, -self.moves], x.ravel(), False)[LOG_PDF]
        scores = np.subtract(*np.split(logs, 2)) / (2 * self.spacing[:, None])
        before, at, after = (self.jacobian[0] @ self.covariance @ scores).reshape(3, -1)
        return float((weights * np.abs(before - 2 * at + after)).sum() / probe**2 / 2)

    def alpha_interval(self) -> tuple[float, float]:
        """95%: by the profile likelihood, or ± 1.96 errors where the two agree."""
        alpha, n, error = self.law.alpha, self.likelihood.n, self.standard_errors()[0]
        if not self.problem.free[0]:
            return alpha, alpha
        if not self.found.climb.converged:
            return math.nan, math.nan
        if n >= 500 and not self.on_bound.any() and 6 * error < min(2 - alpha, alpha - LEAST_ALPHA):
            low, high = alpha - Z_95 * error, alpha + Z_95 * error
        else:
            guess = Z_95 * error if error > 0 else 4 / n**0.75
            low, high = self._profile_end(LEAST_ALPHA, guess), self._profile_end(2.0, guess)
        if self.on_a_value:
            high = max(high, self._without_peak().alpha_interval()[1])
        return float(low), float(high)

    def _without_peak(self) -> "Estimate":
        """The fit at this location, less the value under the peak, which pulls α down."""
        data = self.problem.data
        others = np.arange(len(data.values)) != np.abs(data.values - self.law.loc).argmin()
        free = self.problem.free & (np.arange(4) != 2)
        problem = replace(self.problem, data=data.only(others), free=free)
        start = self.law._replace(alpha=self.law.alpha + 0.03)
        return Estimate(ascend(problem, start, COARSE, 1e-3))

    def _profile_end(self, bound: float, distance: float) -> float:
        """Towards `bound`, the α at which the best log-likelihood has dropped by 1.96² / 2."""
        alpha, room = self.law.alpha, abs(bound - self.law.alpha)
        if room == 0:
            return bound
        problem = replace(self.problem, free=self.problem.free & (np.arange(4) > 0))
        f = Likelihood(problem, self.law, COARSE)
        if not f.rule_error(f.start) < 0.1:
            f = Likelihood(problem, self.law, self.likelihood.rule)
        point, top = f.start, f(f.start[None])[0]
        inside, outside = (0.0, 0.0), (room, math.inf)  # distances, and the root of twice the drop
        distance = min(distance, room)
        for _ in range(20):
            f.about = f.about._replace(alpha=alpha + math.copysign(distance, bound - alpha))
            if distance == room:
                f.about = f.about._replace(alpha=bound)
            start = point.copy()
            if problem.free[1]:  # off the bound, where a new α may leave data outside the support
                start[0] = math.asin(min(0.98, max(-0.98, math.sin(start[0]))))
            best = climb(f, start, f.units, f.n, 0.02)
            root = math.sqrt(2 * max(top - best.value, 0)) if best.value > -math.inf else math.inf
            if root < Z_95:
                if distance == room:
                    return bound
                inside, point = (distance, root), best.point
            else:
                outside = (distance, root)
            if abs(root - Z_95) < 0.03:
                distance *= Z_95 / root
                break
            if outside[1] < 3 * Z_95:
                share = (Z_95 - inside[1]) / (outside[1] - inside[1])
                distance = inside[0] + min(0.9, max(0.1, share)) * (outside[0] - inside[0])
            elif outside == (room, math.inf) and distance < room:
                distance = min(room, distance * min(4, Z_95 / max(root, 0.1)))
            else:
                distance = (inside[0] + outside[0]) / 2
        return alpha + math.copysign(min(distance, room), bound - alpha)
