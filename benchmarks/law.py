"""The law and its fit beside SciPy, levy-stable and levy-stable-jax. CPU times, all warm, in S0."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from law_accuracy import by_zolotarev, scipy_value
from timing import Row, best_time

from stablenets import stable

HERE = Path(__file__).resolve().parent
PEERS_PYTHON = HERE.parent / ".venv-peers" / "bin" / "python"
LAWS = np.array([[1.53, 0.31], [1.62, 0.27], [1.71, 0.23]])  # each repeat has new parameters
CHECKED = 8  # points compared with mpmath, evenly spread in rank


def in_peer(peer, work, x, repeats=3):
    """The peer's time, and its result for the last repeat."""
    if not PEERS_PYTHON.exists():
        raise FileNotFoundError(f"{PEERS_PYTHON} is missing; envs/peers.txt says how to make it")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, x=x, laws=LAWS[-repeats:])
        command = [PEERS_PYTHON, HERE / "peer_worker.py", peer, work, source, target]
        subprocess.run(command, check=True, stdout=sys.stderr)
        with np.load(target) as answer:
            return float(answer["seconds"]), answer["result"]


def sample(size):
    return stable.rvs(1.7, 0.25, size=size, rng=size)


def ours(work, x):
    function = getattr(stable, work)
    function(x, 1.4)
    return best_time(lambda repeat: function(x, *LAWS[repeat], parameterization="S0"))


def errors(work, x, *results):
    """The greatest relative error of the density, for each result."""
    places = np.unique(np.argsort(x)[np.linspace(0, len(x) - 1, CHECKED).astype(int)])
    exact = [float(by_zolotarev(point, *LAWS[-1], "S0")[0]) for point in x[places]]
    values = (np.exp(r[places]) if work == "logpdf" else r[places] for r in results)
    return "; ".join(f"{np.abs(value / exact - 1).max():.0e}" for value in values)


def many_points_row():
    x, work, peer = sample(10**6), "logpdf", "levy-stable-jax"
    (seconds, values), (theirs, their_values) = ours(work, x), in_peer(peer, work, x)
    accuracy = errors(work, x, values, their_values)
    return Row(f"`stable.{work}` at 10⁶ points", peer, seconds, theirs, accuracy=accuracy)


def few_points_row():
    x = sample(100)
    seconds, values = ours("pdf", x)
    scipy_value("pdf", x[:1], 1.4, 0, "S0")
    theirs, their_values = best_time(lambda repeat: scipy_value("pdf", x, *LAWS[repeat], "S0"))
    accuracy = errors("pdf", x, values, their_values)
    return Row("`stable.pdf` at 100 points", "SciPy", seconds, theirs, accuracy=accuracy)


def fit_row(size, label, peer, samples):
    """The mean over several samples, because the number of steps varies on both sides."""
    data = sample(size * samples).reshape(samples, size)
    stable.fit(data[0])
    ours = [best_time(lambda _, x=x: stable.fit(x)) for x in data]
    theirs = [in_peer(peer, "fit", x, repeats=3 if size < 10**5 else 1) for x in data]
    fit, (alpha,) = ours[0][1], theirs[0][1]
    accuracy = f"α = {fit.alpha:.4f} ± {fit.stderr['alpha']:.4f}; α = {alpha:.4f} (true 1.7)"
    seconds = (np.mean([seconds for seconds, _ in runs]) for runs in (ours, theirs))
    return Row(f"`stable.fit` of {label} values", peer, *seconds, accuracy=accuracy)


def rows():
    yield many_points_row()
    yield few_points_row()
    # Each fit runs beside the peer that is the faster at its size.
    yield fit_row(1000, "1,000", "levy-stable", samples=4)
    yield fit_row(10**6, "10⁶", "levy-stable-jax", samples=1)
