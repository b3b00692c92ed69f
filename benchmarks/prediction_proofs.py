"""Evidence that the posterior is right. `python benchmarks/prediction_proofs.py` prints it.

The references are finite networks, which share nothing with the sampler.
"""

import sys
import warnings
from functools import cache

import numpy as np
from prediction_sets import splits
from scipy import stats
from scipy.special import logsumexp

from stablenets import Network, stable
from stablenets.numerics.threads import map_in_threads
from stablenets.prediction.posterior import posterior

X, Y, NOISE = np.array([-1.0, 0.2, 0.5]), np.array([-0.5, -0.8, 1.6]), 0.5
NEW = np.array([-0.3, 0.35, 2.0])


def plain_networks(network, x, width, count, rng):
    """The outputs of `count` networks with one hidden layer, in NumPy."""
    alpha, outputs = network.alpha, []
    for _ in range(count // 500):
        w, b, v = stable.rvs(alpha, size=(3, 500, width), rng=rng)
        hidden = network.activation.function(
            network.sigma_w * w * x[:, None, None] + network.sigma_b * b
        )
        sums = network.sigma_w * width ** (-1 / alpha) * (hidden * v).sum(axis=2)
        outputs.append((sums + network.sigma_b * stable.rvs(alpha, size=500, rng=rng)).T)
    return np.concatenate(outputs)


def weighted_networks(network, width, count, rng):
    """The values of wide networks at NEW, and their importance weights given the data."""
    x = np.concatenate([X, NEW])
    if network.depth == 2:
        outputs = plain_networks(network, x, width, count, rng)
    else:
        outputs = network.sample(x, width, count, rng)
    logs = stats.norm.logpdf(Y, outputs[:, : len(X)], NOISE).sum(axis=1)
    return outputs[:, len(X) :], np.exp(logs - logsumexp(logs))


def distance(law, values, weights, x=NEW):
    """The largest Kolmogorov distance over the inputs, and its p-value from the effective sizes."""
    draws, results = law.sample(x, law.draw_count, rng=0), []
    for ours, theirs, size in zip(
        draws.T, values.T, law.convergence(x).effective_size, strict=True
    ):
        order = np.argsort(theirs)
        below = np.searchsorted(np.sort(ours), theirs[order]) / len(ours)
        gap = np.abs(below - np.cumsum(weights[order])).max()
        results.append((gap, stats.kstwobign.sf(gap / np.sqrt(1 / size + weights @ weights))))
    gaps, p_values = np.transpose(results)
    return gaps.max(), min(1, len(x) * p_values.min())


def calibration_ranks(network, truths, x, noise, rng, **options):
    """Where true values fall among the posterior's draws, at a new input (the last) and at x[0]."""
    ranks = []
    for truth in truths:
        y = truth[:-1] + noise * rng.standard_normal(len(x) - 1)
        if np.abs(y).max() < 1e6 * noise:  # a choice by the data alone leaves the ranks uniform
            given = {"chains": 1, "progress": False, **options}
            law = posterior(network, x[:-1], y, noise, rng, **given)
            draws = law.sample(x[[-1, 0]], law.draw_count, rng)
            ranks.append(((draws < truth[[-1, 0]]).sum(axis=0) + rng.random(2)) / (len(draws) + 1))
    return np.array(ranks)


def importance_table():
    print("| α | depth | activation | width | networks | distance | p | wrong prior | p |")
    for alpha, depth, activation, width, count in [
        (0.5, 2, "tanh", 300, 300_000),
        (1.0, 2, "tanh", 300, 300_000),
        (1.5, 2, "erf", 300, 200_000),
        (1.9, 2, "tanh", 300, 200_000),
        (0.5, 3, "tanh", 150, 200_000),
        (1.0, 3, "tanh", 150, 200_000),
        (1.8, 4, "erf", 100, 100_000),
        (1.5, 5, "tanh", 100, 150_000),
    ]:
        rng = np.random.default_rng(0)
        network = Network(alpha, depth, activation=activation)
        values, weights = weighted_networks(network, width, count, rng)
        cells = [alpha, depth, activation, width, f"{1 / (weights @ weights):,.0f}"]
        for sigma_w in 1, 1.5 ** (1 / alpha):
            law = posterior(
                Network(alpha, depth, sigma_w, 1, activation), X, Y, NOISE, rng, sweeps=600
            )
            cells += ["{:.3f} | {:.2g}".format(*distance(law, values, weights))]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def calibration_row(alpha, depth, sweeps):
    rng, network = np.random.default_rng(1), Network(alpha, depth)
    x = rng.standard_normal((21, 2))
    truths = network.sample(x, 10_000 if depth == 2 else 1_000, 200, rng)
    ranks = calibration_ranks(network, truths, x, 0.1, rng, sweeps=sweeps)
    covered = (abs(ranks - 0.5) < 0.45).mean()
    p_values = " | ".join(f"{stats.kstest(column, 'uniform').pvalue:.2g}" for column in ranks.T)
    return f"| {alpha} | {depth} | {sweeps:,} | {len(ranks)} | {p_values} | {covered:.1%} |"


def calibration_table():
    print("| α | depth | sweeps | data sets | p at a new input | p at a known one | 90% cover |")
    shallow = [(alpha, 2, 150) for alpha in (0.5, 1.0, 1.7)]
    deep = [(0.7, 3), (1.3, 3), (1.8, 3), (1.0, 4), (1.5, 6), (1.2, 12)]
    for case in *shallow, *[(*case, 300) for case in deep], (1.2, 12, 1_000):
        print(calibration_row(*case), flush=True)


def distance_of_chains(chains, others):
    """Of two sets of chains × draws × inputs, the largest Kolmogorov distance over the inputs.

    Also its median and its p-value when whole chains are dealt to the sets at random, which holds
    however slowly they mix.
    """
    both = np.concatenate([chains, others])
    levels = np.quantile(both, np.linspace(0, 1, 201), axis=(0, 1))
    below = (both[:, :, None] <= levels).mean(axis=1).reshape(len(both), -1)

    def gap(first, second):
        return np.abs(below[first].mean(axis=0) - below[second].mean(axis=0)).max()

    sets = np.split(np.arange(len(both)), [len(chains)])
    test = stats.permutation_test(sets, gap, alternative="greater", rng=0)
    return test.statistic, np.median(test.null_distribution), test.pvalue


def series_table():
    """The default against longer series, on a function with a jump. The last rows are controls."""
    print("| α | depth | changed to | distance | distance by chance | p |")
    x, new = np.linspace(-1, 1, 30), np.array([-0.5, 0.22, 0.7, 2.0])
    y = np.sin(3 * x) - 1.5 * (x > 0.2) + 0.1 * np.random.default_rng(2).standard_normal(30)

    @cache
    def chains(alpha, depth, **sizes):
        def draws(seed):
            law = posterior(Network(alpha, depth), x, y, 0.1, seed, chains=1, **sizes)
            return law.sample(new, law.draw_count, rng=0)

        return np.array(map_in_threads(draws, range(16, 32) if sizes else range(16)))

    for alpha, depth, sizes in [
        (0.5, 2, {"terms": 256}),
        (1, 2, {"terms": 256}),
        (1.9, 2, {"terms": 256}),
        (1.5, 3, {"terms": 128}),
        (1.5, 3, {"branches": 32}),
        (1.5, 3, {"points": 1_024}),
        (0.7, 3, {"terms": 64, "branches": 16, "points": 512}),
        (1, 4, {"terms": 64, "branches": 16, "points": 512}),
        (1, 2, {"terms": 1}),
        (1.5, 3, {"terms": 1, "branches": 1, "points": 16}),
    ]:
        result = distance_of_chains(chains(alpha, depth), chains(alpha, depth, **sizes))
        changes = ", ".join(f"`{name}={value}`" for name, value in sizes.items())
        cells = "{:.3f} | {:.3f} | {:.2g}".format(*result)
        print(f"| {alpha} | {depth} | {changes} | {cells} |", flush=True)


def depth_scores(network, split, noise):
    """RMSE, NLPD and the median R-hat, with the data standardised and the noise given."""
    x, y, new, observed = split
    x, new = ((rows - x.mean(axis=0)) / x.std(axis=0) for rows in (x, new))
    law = posterior(network, x, (y - y.mean()) / y.std(), noise / y.std(), 0)
    draws = y.mean() + y.std() * law.sample(new, law.draw_count, 0)
    logs = logsumexp(stats.norm.logpdf(observed, draws, noise), axis=0) - np.log(len(draws))
    error = np.sqrt(np.mean((draws.mean(axis=0) - observed) ** 2))
    return error, -logs.mean(), np.median(law.convergence(new[:50]).r_hat)


def depth_table():
    print("| set | depth 2 | depth 3 | depth 4 |")
    for name, noise in {
        "corner": 0.1,
        "jumps": 0.5,
        "yacht": 0.25,
        "friedman1": 1,
        "arm": 0.1,
    }.items():
        cells = []
        for depth in 2, 3, 4:
            network = Network(1, depth, fan_in=True)
            scores = [depth_scores(network, split, noise) for split in splits(name)[:3]]
            cells.append("{:.3g} / {:.2f} ({:.2f})".format(*np.mean(scores, axis=0)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "the (chains disagree|draws miss)")  # the tables show it
    for table in sys.argv[1:] or ("importance", "calibration", "series", "depth"):
        globals()[f"{table}_table"]()
        print()
