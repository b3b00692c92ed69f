"""Print the speed table and the prediction scores in Markdown: `make bench ONLY="law scores"`."""

import os
import sys
from importlib import import_module

GROUPS = ("networks", "limit", "law", "checkpoints", "prediction", "pipeline", "scores")


def duration(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):,g} {unit}"


def speed_table(groups):
    print("| work | ours | beside | theirs | ratio | accuracy: ours; theirs |")
    print("|---|--:|---|--:|--:|---|")
    for group in groups:
        for row in import_module(group).rows():
            ratio = row.theirs / row.ours
            times = duration(row.ours), row.beside, duration(row.theirs)
            cells = row.work, *times, f"{float(f'{ratio:.3g}'):,g}×", row.accuracy
            print(f"| {' | '.join(cells)} |", flush=True)


def main(groups):
    if unknown := set(groups) - set(GROUPS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(GROUPS)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle BLAS threads would count as CPU time
    if timed := [group for group in groups if group != "scores"]:
        speed_table(timed)
        print()
    if "scores" in groups:
        import_module("prediction_scores").main()


if __name__ == "__main__":
    main(sys.argv[1:] or GROUPS)
