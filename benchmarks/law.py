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
CHECKED = 12  # points compared with mpmath, evenly spread in rank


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
    """The greatest relative error of the density or the probability, for each result."""
    places = np.unique(np.argsort(x)[np.linspace(0, len(x) - 1, CHECKED).astype(int)])
    exact = [float(by_zolotarev(point, *LAWS[-1], "S0")[work == "cdf"]) for point in x[places]]
    values = (np.exp(r[places]) if work == "logpdf" else r[places] for r in results)
    return "; ".join(f"{np.abs(value / exact - 1).max():.0e}" for value in values)


def many_points_rows():
    x = sample(10**6)
    seconds, logs = ours("logpdf", x)
    jax_seconds, jax_logs = in_peer("levy-stable-jax", "logpdf", x)
    accuracy = errors("logpdf", x, logs, jax_logs)
    yield Row("logpdf, 10⁶ points", "levy-stable-jax", seconds, jax_seconds, 2, accuracy)
    seconds, values = ours("cdf", x)
    beside, accuracy = "levy-stable-jax's logpdf (it has no cdf)", errors("cdf", x, values)
    yield Row("cdf, 10⁶ points", beside, seconds, jax_seconds, 2, f"{accuracy}; none")
    peer_seconds, peer_values = in_peer("levy-stable", "cdf", x)
    accuracy = errors("cdf", x, values, peer_values)
    yield Row("cdf, 10⁶ points", "levy-stable", seconds, peer_seconds, None, accuracy)


def few_points_row(size, target):
    x = sample(size)
    seconds, values = ours("pdf", x)
    scipy_value("pdf", x[:1], 1.4, 0, "S0")
    theirs, their_values = best_time(lambda repeat: scipy_value("pdf", x, *LAWS[repeat], "S0"))
    work, accuracy = f"pdf, {size} point{'s' * (size > 1)}", errors("pdf", x, values, their_values)
    return Row(work, "SciPy's levy_stable.pdf", seconds, theirs, target, accuracy)


def fit_row(size, label, target):
    x = sample(size)
    stable.fit(x)
    seconds, fit = best_time(lambda _: stable.fit(x))
    repeats = 3 if size < 10**5 else 1
    peers = {peer: in_peer(peer, "fit", x, repeats) for peer in ("levy-stable", "levy-stable-jax")}
    faster = min(peers, key=lambda peer: peers[peer][0])
    theirs, (alpha,) = peers[faster]
    accuracy = f"α = {fit.alpha:.4f} ± {fit.stderr['alpha']:.4f}; α = {alpha:.4f} (true 1.7)"
    return Row(f"fit, {label} values", f"{faster} (the faster)", seconds, theirs, target, accuracy)


def rows():
    yield from many_points_rows()
    yield few_points_row(1, 2)
    yield few_points_row(100, 50)
    yield fit_row(10**6, "10⁶", 20)
    yield fit_row(1000, "1,000", 10)


if __name__ == "__main__":
    for row in rows():
        print(f"{row.theirs / row.ours:7.1f}×", row, flush=True)
