"""Print the speed table in Markdown: `make bench`, or `make bench ONLY="networks law"`."""

import os
import sys
from importlib import import_module

GROUPS = ("networks", "limit", "law", "checkpoints", "prediction", "pipeline")


def duration(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):,g} {unit}"


def main(groups):
    if unknown := set(groups) - set(GROUPS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(GROUPS)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle BLAS threads would count as CPU time
    print("| work | ours | beside | theirs | ratio | accuracy: ours; theirs |")
    print("|---|--:|---|--:|--:|---|")
    for group in groups:
        for row in import_module(group).rows():
            ratio = row.theirs / row.ours
            times = duration(row.ours), row.beside, duration(row.theirs)
            cells = row.work, *times, f"{float(f'{ratio:.3g}'):,g}×", row.accuracy
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or GROUPS)
