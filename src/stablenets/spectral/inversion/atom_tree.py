"""The atoms of a law in the plane as one ray sees them: singly when near it, in groups when far."""

import math
from typing import NamedTuple

import numpy as np

from stablenets.numerics.arguments import Floats
from stablenets.numerics.compiling import compiled

_ROUNDING = 1e-15  # atoms within this angle are parallel


class AtomTree(NamedTuple):
    """Node i has the children 2i and 2i + 1. The leaves are the atoms, in order of angle."""

    spans: Floats  # nodes × (middle angle, half width)
    pairs: Floats  # nodes × 2 × (cos, sin, mass): two atoms with the node's first four moments


def atom_tree(alpha: float, atoms: Floats, masses: Floats) -> AtomTree:
    lengths = np.hypot(*atoms.T)
    shares = masses * lengths**alpha
    units, shares = atoms[shares > 0] / lengths[shares > 0, None], shares[shares > 0]
    units *= np.where(units[:, :1] < 0, -1, 1)
    angles = np.arctan2(units[:, 1], units[:, 0])
    order = np.argsort(angles, kind="stable")
    leaves = 1 << (len(order) - 1).bit_length()
    padding = (0, leaves - len(order))
    angles, shares = np.pad(angles[order], padding, "edge"), np.pad(shares[order], padding)
    spans, pairs = np.zeros((2 * leaves, 2)), np.zeros((2 * leaves, 2, 3))
    spans[leaves:, 0] = angles
    pairs[leaves:, 0] = np.c_[np.pad(units[order], (padding, (0, 0)), "edge"), shares]
    for level in range(leaves.bit_length() - 1):
        nodes, groups = slice(1 << level, 2 << level), angles.reshape(1 << level, -1)
        spans[nodes] = np.c_[groups[:, -1] + groups[:, 0], groups[:, -1] - groups[:, 0]] / 2
        pairs[nodes] = _gauss_pairs(groups, shares.reshape(groups.shape))
        # Parallel atoms keep their exact direction, which a ray along an axis can resolve.
        parallel = np.flatnonzero(spans[nodes, 1] < _ROUNDING)
        firsts = pairs[leaves + parallel * groups.shape[1], :1, :2]
        pairs[nodes][parallel, :, :2], spans[nodes][parallel, 1] = firsts, 0
    return AtomTree(spans, pairs)


def _gauss_pairs(angles: Floats, shares: Floats) -> Floats:
    """Gauss's two-point rule for each row."""
    totals = shares.sum(axis=1)
    weights = shares / np.where(totals > 0, totals, 1)[:, None]
    means = (weights * angles).sum(axis=1)
    offsets = angles - means[:, None]
    variances = (weights * offsets**2).sum(axis=1) + 1e-100
    lean = (weights * offsets**2 * offsets).sum(axis=1) / variances / 2
    outer = lean + np.copysign(np.sqrt(lean**2 + variances), lean)
    inner = -variances / outer
    places = means[:, None] + np.c_[inner, outer]
    split = np.c_[outer, -inner] * (totals / (outer - inner))[:, None]
    return np.stack([np.cos(places), np.sin(places), split], axis=2)


@compiled
def seen_from(
    tree: AtomTree, x: float, y: float, opening: float, blur: float, steep: float, seen: Floats
) -> int:
    """Fill the rows of `seen` with (angle, sin, cos, mass) from the unit ray (x, y); count them.

    A group is whole if its half width is at most `opening` times its distance from the ray, where
    distances below `blur` do not matter. Angles lie in [−π/2, π/2].
    """
    ray, leaves = math.atan2(y, x), len(tree.spans) // 2
    node, count = 1, 0
    while node:
        gap = abs(tree.spans[node, 0] - ray) % math.pi
        distance, half = min(gap, math.pi - gap), tree.spans[node, 1]
        reach = max(distance, blur) / finer(distance - half, distance + half, steep)
        if node < leaves and half > opening * reach:
            node *= 2
            continue
        for member in range(2):
            a, b, mass = tree.pairs[node, member]
            if mass > 0:
                cosine, sine = x * a + y * b, x * b - y * a
                cosine, sine = abs(cosine), sine if cosine >= 0 else -sine
                seen[count, 0], seen[count, 1] = math.atan2(sine, cosine), sine
                seen[count, 2], seen[count, 3] = cosine, mass
                count += 1
        while node & 1:  # on to the next subtree
            node >>= 1
        node += node > 0
    return count


@compiled
def finer(low: float, high: float, steep: float) -> float:
    """How much more resolution these angles need: near α = 2 a ridge has Gaussian flanks.

    They end at the angle `steep`, where they are steepest.
    """
    return 1 + 8 * (min(high, steep) / steep) ** 2 if low < steep and steep > 0 else 1.0
