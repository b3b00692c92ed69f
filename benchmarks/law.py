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


def fit_row(size, label, target, samples):
    """The mean over several samples, because the number of steps varies on both sides."""
    data = sample(size * samples).reshape(samples, size)
    stable.fit(data[0])
    ours = [best_time(lambda _, x=x: stable.fit(x)) for x in data]
    repeats = 3 if size < 10**5 else 1
    peers = {
        peer: [in_peer(peer, "fit", x, repeats) for x in data]
        for peer in ("levy-stable", "levy-stable-jax")
    }
    means = {peer: np.mean([seconds for seconds, _ in runs]) for peer, runs in peers.items()}
    faster = min(means, key=means.get)
    fit, (alpha,) = ours[0][1], peers[faster][0][1]
    accuracy = f"α = {fit.alpha:.4f} ± {fit.stderr['alpha']:.4f}; α = {alpha:.4f} (true 1.7)"
    seconds = np.mean([seconds for seconds, _ in ours])
    beside = f"{faster} (the faster)"
    yield Row(f"fit, {label} values", beside, seconds, means[faster], target, accuracy)
    seconds = np.mean([best_time(lambda _, x=x: stable.fit(x).alpha_interval)[0] for x in data])
    yield Row(f"fit and `alpha_interval`, {label} values", beside, seconds, means[faster])


def rows():
    yield from many_points_rows()
    yield few_points_row(1, 2)
    yield few_points_row(100, 50)
    yield from fit_row(10**6, "10⁶", 20, samples=1)
    yield from fit_row(1000, "1,000", 10, samples=6)


if __name__ == "__main__":
    for row in rows():
        print(f"{row.theirs / row.ours:7.1f}×", row, flush=True)
