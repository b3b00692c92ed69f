"""The regressor's time: beside NUTS, beside its budget, and against the number of rows."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from prediction_scores import in_peers, mixture_scores, model_scores
from prediction_sets import jumps, splits
from timing import Row, best_time

from stablenets import StableRegressor


def timed_fit(x, y, **options):
    StableRegressor(n_sweeps=10, n_chains=1).fit(x[:20], y[:20])  # loads the compiled code
    model = StableRegressor(random_state=0, threads=1, progress=False, **options)
    return best_time(lambda _: model.fit(x, y), repeats=1)


def short_fit(count, chains):
    """The time of ten sweeps of one chain, and the process's peak memory in bytes."""
    seconds = timed_fit(*jumps(count, np.random.default_rng(0)), n_sweeps=10, n_chains=chains)[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds / chains, peak * (1 if sys.platform == "darwin" else 1024)


def rows():
    x, y, new, observed = split = splits("jumps")[0]
    ((means, deviations, theirs),) = in_peers("NUTS", split)
    ours, model = timed_fit(x, y, n_chains=3, n_sweeps=300)
    scores = model_scores(model, new, observed), mixture_scores(means, deviations, observed)
    accuracy = "; ".join(f"NLPD {nlpd:.2f}, RMSE {rmse:.2f}" for rmse, nlpd, _ in scores)
    yield Row(
        "regressor on jumps, 3 chains of 300",
        "NumPyro's NUTS, width 50",
        ours,
        theirs,
        accuracy,
    )

    x, y, new, observed = splits("concrete")[0]
    ours = timed_fit(np.concatenate([x, new])[:1_000], np.concatenate([y, observed])[:1_000])[0]
    yield Row("default regressor, 1,000 rows of concrete", "a budget of 10 s", ours, 10)

    base = short_fit(1_000, 30)[0]
    for count in 10_000, 100_000, 300_000:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            ours, peak = pool.submit(short_fit, count, 6).result()
        work, memory = f"10 sweeps, {count:,} rows", f"6 chains peak at {peak / 1e9:.2f} GB"
        yield Row(work, "1,000 rows, scaled up", ours, base * count / 1_000, accuracy=memory)
