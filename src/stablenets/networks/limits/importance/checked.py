"""A joint limit that is checked against the limits of single pairs, or else refused."""

from dataclasses import dataclass
from functools import partial
from itertools import count, islice

import numpy as np
from scipy.special import erfc

from stablenets.layers.layer import Indices
from stablenets.networks.limits.atoms import AtomLaw
from stablenets.networks.limits.importance.probes import Probes
from stablenets.networks.limits.importance.sampler import Sampler
from stablenets.networks.limits.subsets import Subsets
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import resolution

_PROMISE = 0.1  # every output and difference is within this of its true scale
_MOST_MEASURED = 0.07  # which leaves room for the pairs that are not measured
_MOST_MISSES = 0.2  # expected from the standard errors, over all pairs
_LAST_STANDARD_ERROR = 0.035  # will do once more work has been tried; they err on the high side
_HARD = 0.02  # the standard error above which a probe's mass is worth adjusting
_GROWTHS = (2, 3, 4, 6, 8, 12, 16)
_FEW_TARGETS = 16
_CHECKS = 3  # pairs of each kind
_MOST_REFERENCE_LAYERS = 600  # about half a minute


class TooManySubsets(Exception):
    """The true scales along the hard probes would take too long."""


@dataclass(frozen=True)
class Joint:
    law: AtomLaw
    error: float  # of its scales, relative: the larger of the measured and the standard error


def checked_joint(subsets: Subsets, depth: int) -> Joint:
    """Spend more points, or adjust the masses to the true scales, until the check passes."""
    sampler = Sampler.of(subsets.net, subsets.inputs, subsets.seed)
    probes, growth, targets, adjustable = sampler.probes, 1, None, True
    aimed = np.zeros(probes.k + len(probes.pairs), bool)
    for attempt in count():
        effort = sampler.effort(growth)
        law, errors = next(islice(sampler.laws(effort, targets, attempt), depth - 1, None))
        last = attempt == 3 or effort == sampler.effort(_GROWTHS[-1])
        settled = targets is not None or _expected_misses(probes, errors) <= _MOST_MISSES
        will_do = settled or (attempt > 0 and errors.max() <= _LAST_STANDARD_ERROR)
        hard = errors > _HARD
        if will_do or last:
            measure = partial(_measured, subsets, depth, probes, law, errors, targets)
            measured, rows = measure(_CHECKS)
            if _MOST_MEASURED / 2 < measured <= _MOST_MEASURED and targets is not None:
                measured, rows = measure(4 * _CHECKS)  # a few pairs may have passed by luck
            if measured <= _MOST_MEASURED and will_do:
                return Joint(law, max(measured, min(errors.max(), _LAST_STANDARD_ERROR)))
            if last:
                break
            aimed |= (_rows_of(probes) == rows).all(axis=1)
        if (
            targets is None and len(probes.pairs) > 2 * _CHECKS
        ):  # the neighbours nearly fix the other pairs
            hard[probes.k + probes.neighbours :] = False
        aimed |= hard
        enough = (g for g in _GROWTHS if _expected_misses(probes, errors / g**0.5) <= _MOST_MISSES)
        more = 4 if will_do else next(enough, _GROWTHS[-1])
        if adjustable and (more > 3 or aimed.sum() <= _FEW_TARGETS):
            try:
                first_time, targets = targets is None, _targets(subsets, depth, probes, aimed)
                more = 1 if first_time and probes.complete else 4
            except TooManySubsets:
                adjustable = False
        growth = min(growth * more, _GROWTHS[-1])
    first, second = rows.tolist()
    along = f"output {first}" if first == second else f"outputs {first} − {second}"
    raise ValueError(
        f"the joint limit of these {probes.k:,} distinct inputs at depth {depth} cannot be had "
        f"within {_PROMISE:.0%}: with {effort.points:,} points its scale along {along} is off by "
        f"{measured:.0%}, and its standard error is up to {errors.max():.0%}. Questions about one "
        "or two inputs are still answered. For joint draws, use fewer or less close inputs, or "
        "accept the error with method='importance' and a number of points"
    )


def _expected_misses(probes: Probes, errors: Floats) -> float:
    """Where the probes are only the nearest pairs, each stands for several nearly as hard."""
    chances = erfc(_PROMISE / np.sqrt(2) / (errors + 1e-9))
    return float(chances.sum()) * (1 if probes.complete else 3)


def _rows_of(probes: Probes) -> Indices:
    """The inputs of each probe. An output's probe names its input twice."""
    return np.vstack([np.repeat(np.arange(probes.k)[:, None], 2, axis=1), probes.pairs])


def _targets(subsets: Subsets, depth: int, probes: Probes, chosen: np.ndarray) -> Floats:
    targets = np.full((subsets.net.depth, len(chosen)), np.nan)
    most = _MOST_REFERENCE_LAYERS // subsets.net.depth if subsets.by_quadrature else 0
    targets[:, chosen] = _references(
        subsets, depth, _rows_of(probes)[chosen], max(most, _FEW_TARGETS)
    ).T
    return targets


def _references(subsets: Subsets, depth: int, rows: Indices, most: int | None = None) -> Floats:
    """The true log scales along these probes, as probes × depths.

    TooManySubsets if they cannot be interpolated, and over `most` would have to be computed.
    """
    logs, single = np.empty((len(rows), subsets.net.depth)), rows[:, 0] == rows[:, 1]
    for chosen, t in (single, (1.0,)), (~single, (1.0, -1.0)):
        own = rows[chosen, : len(t)]
        found = subsets.interpolated(own, t, depth)
        if found is None and most is not None and len(own) > most:
            raise TooManySubsets
        logs[chosen] = subsets.computed(own, t) if found is None else found
    return logs


def _measured(
    subsets: Subsets,
    depth: int,
    probes: Probes,
    law: AtomLaw,
    errors: Floats,
    targets: Floats | None,
    checks: int,
) -> tuple[float, Indices]:
    """The largest relative error of a scale on the hardest probes, and that probe's inputs."""
    rows, k = _rows_of(probes), probes.k
    hardest = k + np.argsort(-errors[k:], kind="stable")
    aimed = np.zeros(len(rows), bool) if targets is None else ~np.isnan(targets[depth - 1])
    chosen = [
        rows[[errors[:k].argmax()]],
        rows[hardest[~aimed[hardest]][:checks]],
        rows[hardest[aimed[hardest]][:1]],
        _beside(probes, errors[k:], 2 * checks),
    ]
    chosen_rows = np.unique(np.vstack(chosen), axis=0)
    pairs = chosen_rows[chosen_rows[:, 0] != chosen_rows[:, 1]]
    singles = chosen_rows[chosen_rows[:, 0] == chosen_rows[:, 1]]
    checked = np.vstack([singles, pairs])
    logs = Probes.only(law.alpha, k, pairs).log_exponents(law.atoms, law.masses) / law.alpha
    found, truth = (
        np.append(logs[singles[:, 0]], logs[k:]),
        _references(subsets, depth, checked)[:, depth - 1],
    )
    if targets is not None:  # the adjustment may have fallen short
        own = probes.log_exponents(law.atoms, law.masses)[: len(aimed)][aimed] / law.alpha
        checked = np.vstack([checked, rows[aimed]])
        found, truth = np.append(found, own), np.append(truth, targets[depth - 1, aimed])
    floor = logs[checked].max(axis=1) + np.log(10 * resolution(law.alpha))
    resolved = truth > np.maximum(floor, np.log(1e-270) / max(law.alpha, 1))
    misses = np.zeros(len(checked))
    misses[resolved] = np.abs(np.expm1(found[resolved] - truth[resolved]))
    return float(misses.max()), checked[misses.argmax()]


def _beside(probes: Probes, errors: Floats, walks: int) -> Indices:
    """Pairs that no probe covers: the ends of walks of 2, 4, 8, … steps from a hard neighbour."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import shortest_path

    near = probes.pairs[: probes.neighbours]
    if len(near) < len(probes.pairs) or len(near) < 2:
        return near[:0]
    graph = coo_array((np.ones(len(near)), tuple(near.T.astype(np.int32))), shape=(probes.k,) * 2)
    starts = near[np.argsort(-errors, kind="stable")[:walks], 0]
    steps = shortest_path(graph.tocsr(), directed=False, unweighted=True, indices=starts)
    wanted = 2 ** (np.arange(len(starts)) % 6).clip(min=1)
    return np.sort(np.column_stack([starts, np.abs(steps - wanted[:, None]).argmin(axis=1)]))
