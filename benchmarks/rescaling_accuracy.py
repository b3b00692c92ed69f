"""How well `alpha_rescaled` works: on stable matrices, and on trained ones with shuffled values.

python benchmarks/rescaling_accuracy.py            # synthetic matrices
python benchmarks/rescaling_accuracy.py MODEL...   # the shuffled control, on hub names or paths
"""

import sys

import numpy as np
import pandas as pd

from stablenets import fit_model, stable
from stablenets.checkpoints.effective import effective_weights
from stablenets.checkpoints.locating import locate

ALPHAS = (0.5, 0.8, 1.2, 1.6, 1.9, 2.0)
SHAPES = ((512, 9), (64, 27), (32, 512), (64, 64), (256, 256), (1024, 512))
REPEATS = 8


def print_table(rows):
    table = pd.DataFrame(rows)
    for line in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("|", " | ".join(map(str, line)), "|")


def disguised(matrix, rng):
    """With log-normal scales of rows and columns, and a tenth of each dead."""
    for side in ((len(matrix), 1), (1, matrix.shape[1])):
        dead = rng.random(side) < 0.1
        matrix = matrix * np.where(dead, 10 ** rng.uniform(-30, -6, side), rng.lognormal(size=side))
    return matrix


def synthetic_rows(rng):
    for shape in SHAPES:
        row = {"shape": "{} × {}".format(*shape)}
        for alpha in ALPHAS:
            draws = stable.rvs(alpha, size=(REPEATS, *shape), rng=rng)
            table = fit_model({f"{i}.weight": disguised(one, rng) for i, one in enumerate(draws)})
            errors = table["alpha_rescaled"] - alpha
            row[f"α = {alpha:g}"] = f"{errors.mean():+.3f} ({errors.abs().max():.3f})"
        yield row


def control_rows(sources, rng):
    """Shuffling keeps a tensor's values and destroys its scales, so rescaling should do nothing."""
    for source in sources:
        [read] = locate(source, None).readers.values()
        tensors = {tensor.name: tensor for tensor in effective_weights(read().tensors)}
        fits = fit_model(source).query("kind == 'weight' and sound_rescaled")
        shuffled = pd.concat(
            fit_model(rng.permutation(values.ravel()).reshape(values.shape))
            for values in (tensors[name].whole() for name in fits["tensor"])
        )
        row = {"model": source}
        for label, table in (("trained", fits), ("shuffled", shuffled)):
            gain = table["alpha_rescaled"] - table["alpha"]
            row[f"{label}: mean gain in α"] = f"{gain.mean():+.3f}"
            row[f"{label}: largest"] = f"{gain.abs().max():.3f}"
            row[f"{label}: compatible"] = str((table["verdict_rescaled"] == "compatible").sum())
        yield row


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print_table(control_rows(sys.argv[1:], rng) if sys.argv[1:] else synthetic_rows(rng))
