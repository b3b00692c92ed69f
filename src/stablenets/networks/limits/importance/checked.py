"""A joint limit that is checked against the limits of single pairs, or else refused."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from stablenets.layers.layer import Indices
from stablenets.networks.limits.atoms import AtomLaw
from stablenets.networks.limits.importance.probes import Probes
from stablenets.networks.limits.importance.run import Sampler
from stablenets.networks.limits.subsets import Subsets, TooManySubsets
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import resolution

# Every output and difference should be within 10%. These leave room for those not measured.
_MOST_MEASURED = 0.07
_MOST_STANDARD_ERROR = 0.03
_AIMED_STANDARD_ERROR = 0.022
_MOST_GROWTH = (4, 4, 16)  # of the work, in each attempt after the first
_CHECKS = 3  # pairs of each kind
_MOST_REFERENCE_LAYERS = 2_000  # about two minutes


@dataclass(frozen=True)
class Joint:
    law: AtomLaw
    error: float  # of its scales, relative: the larger of the measured and the standard error


def checked_joint(subsets: Subsets, depth: int) -> Joint:
    """Spend more points, and then adjust the masses to the hard pairs, until the check passes."""
    sampler = Sampler.of(subsets.net, subsets.inputs, subsets.seed)
    probes, growth, targets = sampler.probes, 1.0, None
    failed = np.zeros(probes.k + len(probes.pairs), bool)
    for attempt, most_growth in enumerate((*_MOST_GROWTH, 0)):
        effort = sampler.effort(growth)
        law, errors = next(islice(sampler.laws(effort, targets, attempt), depth - 1, None))
        if targets is not None or errors.max() <= _MOST_STANDARD_ERROR:
            measured, rows = _measured(subsets, depth, probes, law, errors, targets)
            if measured <= _MOST_MEASURED:
                return Joint(law, max(measured, min(errors.max(), _MOST_STANDARD_ERROR)))
            failed |= (_rows_of(probes) == rows).all(axis=1)
        if not most_growth:
            break
        needed = growth * max((errors.max() / _AIMED_STANDARD_ERROR) ** 2, 2)
        growth = min(needed, most_growth)
        reached = errors * np.sqrt(effort.points / sampler.effort(growth).points)
        if attempt or reached.max() > 0.9 * _MOST_STANDARD_ERROR:
            hard = reached > _AIMED_STANDARD_ERROR
            if targets is None:  # the neighbours nearly fix the other pairs
                hard[probes.k + probes.neighbours :] = False
            try:
                targets = _targets(subsets, depth, probes, hard | failed)
            except TooManySubsets:
                measured, rows = _measured(subsets, depth, probes, law, errors, targets)
                break
    first, second = rows.tolist()
    along = f"output {first}" if first == second else f"outputs {first} − {second}"
    raise ValueError(
        f"the joint limit of these {probes.k:,} distinct inputs at depth {depth} cannot be had "
        f"within 10%: with {effort.points:,} points its scale along {along} is off by "
        f"{measured:.0%}, and its standard error is up to {errors.max():.0%}. Questions about one "
        "or two inputs are still answered. For joint draws, use fewer or less close inputs, or "
        "accept the error with method='importance' and a number of points"
    )


def _rows_of(probes: Probes) -> Indices:
    """The inputs of each probe. An output's probe names its input twice."""
    return np.vstack([np.repeat(np.arange(probes.k)[:, None], 2, axis=1), probes.pairs])


def _targets(subsets: Subsets, depth: int, probes: Probes, chosen: np.ndarray) -> Floats:
    targets = np.full((subsets.net.depth, len(chosen)), np.nan)
    most = _MOST_REFERENCE_LAYERS // subsets.net.depth // (1 if subsets.by_quadrature else 10)
    targets[:, chosen] = _references(subsets, depth, _rows_of(probes)[chosen], max(most, 16)).T
    return targets


def _references(subsets: Subsets, depth: int, rows: Indices, most: int | None = None) -> Floats:
    """The true log scales along these probes, as probes × depths."""
    logs, single = np.empty((len(rows), subsets.net.depth)), rows[:, 0] == rows[:, 1]
    logs[single] = subsets.log_scales(rows[single, :1], (1.0,), depth, most)
    logs[~single] = subsets.log_scales(rows[~single], (1.0, -1.0), depth, most)
    return logs


def _measured(
    subsets: Subsets,
    depth: int,
    probes: Probes,
    law: AtomLaw,
    errors: Floats,
    targets: Floats | None,
) -> tuple[float, Indices]:
    """The largest relative error of a scale on the hardest probes, and that probe's inputs."""
    rows, k = _rows_of(probes), probes.k
    hardest = np.argsort(-errors, kind="stable")
    aimed = np.zeros(len(rows), bool) if targets is None else ~np.isnan(targets[depth - 1])
    chosen = [rows[hardest[~aimed[hardest]][:_CHECKS]], rows[[errors[:k].argmax()]]]
    if targets is not None:
        chosen += [rows[hardest[aimed[hardest]][:1]], _beside(probes, errors[k:])]
    chosen_rows = np.unique(np.vstack(chosen), axis=0)
    pairs = chosen_rows[chosen_rows[:, 0] != chosen_rows[:, 1]]
    singles = chosen_rows[chosen_rows[:, 0] == chosen_rows[:, 1]]
    checked = np.vstack([singles, pairs])
    logs = Probes(law.alpha, k, pairs, 0, False).shares(law.atoms, law.masses)[1] / law.alpha
    found, truth = (
        np.append(logs[singles[:, 0]], logs[k:]),
        _references(subsets, depth, checked)[:, depth - 1],
    )
    if targets is not None:  # the adjustment may have fallen short
        own = probes.shares(law.atoms, law.masses)[1][aimed] / law.alpha
        checked = np.vstack([checked, rows[aimed]])
        found, truth = np.append(found, own), np.append(truth, targets[depth - 1, aimed])
    floor = logs[checked].max(axis=1) + np.log(10 * resolution(law.alpha))
    resolved = truth > np.maximum(floor, np.log(1e-270) / max(law.alpha, 1))
    misses = np.zeros(len(checked))
    misses[resolved] = np.abs(np.expm1(found[resolved] - truth[resolved]))
    return float(misses.max()), checked[misses.argmax()]


def _beside(probes: Probes, errors: Floats) -> Indices:
    """Pairs that no probe covers: the ends of walks of 2, 4, 8, … steps from a hard neighbour."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import shortest_path

    near = probes.pairs[: probes.neighbours]
    if len(near) < len(probes.pairs) or len(near) < 2:
        return near[:0]
    graph = coo_array((np.ones(len(near)), tuple(near.T.astype(np.int32))), shape=(probes.k,) * 2)
    starts = near[np.argsort(-errors, kind="stable")[: 2 * _CHECKS], 0]
    steps = shortest_path(graph.tocsr(), directed=False, unweighted=True, indices=starts)
    wanted = 2 ** np.arange(len(starts)).clip(min=1)
    return np.sort(np.column_stack([starts, np.abs(steps - wanted[:, None]).argmin(axis=1)]))
