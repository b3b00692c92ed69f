"""The density in the plane far from the origin, where the Fourier integral cancels.

At the angle θ from the ray of a point, let ψ = σ^α = Σ masses_j |sin(θ − θ_j)|^α, and let ρ be the
share in it of the atoms between the ray and θ. With those atoms' terms turned by e^(−iπα), ψ is
analytic in θ, and its Fourier integral is negligible: zero for α ≤ 1, and the Gaussian core above.
Subtracting that integral removes all that cancels. At radius r there remains

    ∫ Σ_k ρ^k h_k(r |sin θ| / σ) dθ / σ²   over |θ| < π/2,

whose terms fall as r^(−kα). It holds on the ridges, beside them and between them.
"""

import math

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.batches import batches
from stablenets.numerics.compiling import compiled
from stablenets.numerics.elementary import exp, log, sin_pi
from stablenets.numerics.lanes import load, magnitude, multiply_add, repeated, store, where_less
from stablenets.numerics.threads import map_in_threads
from stablenets.spectral.inversion.atom_tree import AtomTree, atom_tree, finer, seen_from
from stablenets.spectral.inversion.far_kernels import ORDERS, FarKernels, far_kernels

_LANES = 8
_BATCH = 256  # points in one compiled call
_PANEL = 0.7  # the longest, in log θ
_CORE_ENDS = 14.0  # from this z, exp(−z²/4) is below the power tail of any α < 2


def _rule(order: int, crowded: bool) -> Floats:
    """Gauss's nodes and weights on [0, 1], crowded towards the cusps at both ends."""
    x, weights = np.polynomial.legendre.leggauss(order)
    x, weights = (x + 1) / 2, weights / 2
    return np.array([x * x * (3 - 2 * x), 6 * x * (1 - x) * weights] if crowded else [x, weights])


_SHORT, _LONG = _rule(2, False), _rule(6, True)
_ACROSS = _rule(8, False) * 4.0
_ALONG = np.array(np.polynomial.hermite.hermgauss(6))


class FarDensity:
    """The density as a function of n × 2 points, for a law that is about round.

    For α > 1 it holds from a radius of about 7. A greater `fineness` refines every rule.
    """

    def __init__(self, alpha: float, atoms: Floats, masses: Floats, fineness: float = 1) -> None:
        self._alpha, self._fineness = alpha, fineness
        # The core's saddle point lies on the ray only where the law is as round as it can be.
        lengths = np.maximum(np.hypot(*atoms.T), np.finfo(float).tiny)
        units = atoms / lengths[:, None]
        inertia = np.einsum("j,ja,jb->ab", masses * lengths**alpha, units, units)
        self._whitening = np.linalg.inv(np.linalg.cholesky(inertia[::-1, ::-1]))[::-1, ::-1]
        self._tree = atom_tree(alpha, self.whitened(atoms), masses)
        self._kernels = far_kernels(alpha)

    def whitened(self, points: Floats) -> Floats:
        return np.einsum("ab,nb->na", self._whitening, points, order="C")

    def __call__(self, points: Floats, log_factor: float = 0.0) -> Floats:
        """The densities times exp(`log_factor`), which is applied before they can underflow."""
        points, densities = self.whitened(points), np.empty(len(points))
        log_factor += math.log(np.diag(self._whitening).prod())
        law = (self._alpha, self._tree, self._kernels, float(self._fineness), log_factor)
        map_in_threads(
            lambda part: _fill(*law, points[part], densities[part]),
            list(batches(len(points), _BATCH)),
        )
        return densities


@compiled
def _fill(
    alpha: float,
    tree: AtomTree,
    kernels: FarKernels,
    fineness: float,
    log_factor: float,
    points: Floats,
    densities: Floats,
) -> None:
    room = np.empty((len(tree.spans), 4))
    for i in range(len(points)):
        radius = math.hypot(points[i, 0], points[i, 1])
        x, y = points[i, 0] / radius, points[i, 1] / radius
        # Two angles: below one the kernels are flat, and up to the other they may be Gaussian.
        blur = math.exp(kernels.low) / radius
        steep = min(_CORE_ENDS, 6 - 0.5 * math.log(2 - alpha)) / radius if alpha > 1.5 else 0.0
        seen = room[: seen_from(tree, x, y, 0.2 / fineness, blur, steep, room)]
        total = 0.0
        for side in (1.0, -1.0):
            nodes = _nodes(seen, side, blur, steep, fineness)
            total += _integral(alpha, seen, side, nodes, kernels, radius, log_factor)
        if alpha > 1.8 and steep > 0.7:  # elsewhere the core is below 1e-4 of the rest
            total += _core(alpha, seen, radius) * math.exp(log_factor)
        densities[i] = max(total, 0.0)


@compiled
def _nodes(seen: Floats, side: float, blur: float, steep: float, fineness: float) -> Floats:
    """Rows of log θ and its weight, and then zeros. Panels end at each atom."""
    stops, count = np.empty(len(seen) + 1), 0
    for j in range(len(seen)):
        if (seen[j, 0] >= 0) == (side > 0):
            stop, place = math.log(max(abs(seen[j, 0]), blur)), count
            while place > 0 and stops[place - 1] > stop:
                stops[place] = stops[place - 1]
                place -= 1
            stops[place] = stop
            count += 1
    stops[count] = math.log(math.pi / 2)
    panels = count + 1 + int((stops[count] - stops[0] + 20) * fineness / _PANEL)
    nodes, used = np.zeros((2, _LONG.shape[1] * panels + _LANES)), 0
    for j in range(count):
        start = stops[j]
        while start < stops[j + 1] - 1e-9:
            angle = math.exp(start)
            longest = _PANEL / fineness / finer(angle, 1.3 * angle, steep)
            length = min(longest, stops[j + 1] - start)
            rule = _SHORT if length < 0.3 * longest else _LONG
            for n in range(rule.shape[1]):
                nodes[0, used], nodes[1, used] = start + length * rule[0, n], length * rule[1, n]
                used += 1
            start += length
    return nodes


@compiled(fastmath={"contract"})
def _integral(
    alpha: float,
    seen: Floats,
    side: float,
    nodes: Floats,
    kernels: FarKernels,
    radius: float,
    log_factor: float,
) -> float:
    """The integral over the angles on one side of the ray."""
    total, found = 0.0, np.empty((3, _LANES))
    cubics, last, start = kernels.cubics, len(kernels.cubics) - 1e-6, 0
    while nodes[1, start] > 0:
        log_angles = load(nodes, start, _LANES)
        turns = exp(log_angles) * (1 / math.pi)
        sines, cosines = sin_pi(turns), sin_pi(0.5 - turns)
        whole = passed = repeated(0.0, _LANES)
        for j in range(len(seen)):
            cross = multiply_add(sines, seen[j, 2], cosines * (-side * seen[j, 1]))
            term = exp(alpha * log(magnitude(cross))) * seen[j, 3]
            whole = whole + term
            if (seen[j, 0] >= 0) == (side > 0):
                passed = passed + where_less(cross, 0.0, 0.0, term)
        share, log_scale = passed / whole, log(whole) * (1 / alpha)
        log_z = log(sines * radius) - log_scale
        log_size = where_less(log_z, 20.0, log(1.0 + exp(2.0 * log_z)), 2.0 * log_z)
        exponent = log_factor + log_angles - 2.0 * log_scale - (1 + alpha) * log_size
        # For α ≤ 1 the sum is the same at ρ and at 1 − ρ, and the smaller converges sooner.
        store(found, 0, share if alpha > 1 else where_less(share, 0.5, share, 1.0 - share))
        store(found, _LANES, (log_z - kernels.low) * (1 / kernels.step))
        store(found, 2 * _LANES, exp(exponent) * load(nodes, nodes.shape[1] + start, _LANES))
        for lane in range(_LANES):
            position = min(max(found[1, lane], 0.0), last)
            cell = int(position)
            x, series = (position - cell) * kernels.step, 0.0
            for k in range(ORDERS - 1, -1, -1):
                value = cubics[cell, k, 0]
                for power in range(1, 4):
                    value = value * x + cubics[cell, k, power]
                series = (series + value) * found[0, lane]
            total += series * found[2, lane] if found[2, lane] > 0 else 0.0
        start += _LANES
    return total


@compiled
def _core(alpha: float, seen: Floats, radius: float) -> float:
    """The Fourier integral of the turned ψ, on a plane through its saddle point."""
    along = 0.0
    for j in range(len(seen)):
        along += seen[j, 3] * seen[j, 2] ** alpha
    saddle = (radius / (alpha * along)) ** (1 / (alpha - 1))
    width = 1 / math.sqrt(along * alpha * (alpha - 1) / 2 * saddle ** (alpha - 2))
    total = 0.0
    for a in range(_ALONG.shape[1]):
        w = complex(_ALONG[0, a] * width, saddle)
        for b in range(_ACROSS.shape[1]):
            t = _ACROSS[0, b] * width
            exponent = 1j * radius * w + _ALONG[0, a] ** 2
            for j in range(len(seen)):
                turned = w * seen[j, 2] if seen[j, 0] >= 0 else -w * seen[j, 2]
                exponent -= seen[j, 3] * (t * abs(seen[j, 1]) + turned) ** alpha
            total += _ALONG[1, a] * _ACROSS[1, b] * np.exp(exponent).real
    return total * width**2 / (2 * math.pi**2)
