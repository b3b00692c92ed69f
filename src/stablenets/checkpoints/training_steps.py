"""The training step of each checkpoint of a run."""

import re
from collections.abc import Mapping, Sequence

_STEP_KEYS = ("global_step", "step", "steps", "iteration", "iter", "iter_num", "num_updates")
_EPOCH_KEYS = ("epoch", "epochs")


def _in_names(names: Sequence[str], before: str) -> list[list[int]]:
    """For each number that follows `before` in the names, its value in every name."""
    numbers = [re.findall(rf"{before}(?<!\d)(\d+)", name, re.IGNORECASE) for name in names]
    return [list(map(int, values)) for values in zip(*numbers, strict=False)]


def training_steps(
    names: Sequence[str], counters: Sequence[Mapping[str, int]]
) -> tuple[list[int], str]:
    """The steps, and what they are: "step", "epoch", "name" (a number in it) or "position"."""

    def saved(keys: Sequence[str]) -> list[list[int]]:
        return [[one[key] for one in counters] for key in keys if all(key in c for c in counters)]

    candidates = {
        "step": saved(_STEP_KEYS) + _in_names(names, r"(?:step|iter|checkpoint-)\D?"),
        "epoch": saved(_EPOCH_KEYS) + _in_names(names, r"epoch\D?"),
        "name": _in_names(names, ""),
    }
    for basis, found in candidates.items():
        for steps in found:
            if len(set(steps)) > 1 or len(steps) == 1:
                return steps, basis
    return list(range(1, len(names) + 1)), "position"
