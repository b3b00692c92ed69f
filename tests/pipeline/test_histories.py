"""After any history, a requested file has the bytes of a fresh run.

Hypothesis plays a researcher who changes settings, swaps and restores files, and asks for some
results. STABLENETS_HISTORIES sets how many histories are tried.
"""

import io
import json
import os
import shutil
from functools import cache

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from small_run import Folder

pytestmark = pytest.mark.slow

FIXED = {"depths": [2], "width": 4, "samples": 200, "inputs": "x.npy", "models": ["model.npy"]}
CHOICES = {
    "seed": [0, 1],
    "alphas": [[1.5, 2.0], [2.0, 1.5]],
    "shard_size": [200, 120],
    "x.npy": [0, 1],
    "model.npy": [0, 1],
}
SAMPLE = "samples/alpha=1.5/network_depth=2.npy"
# What each result depends on.
RESULTS = {
    SAMPLE: ("seed", "x.npy"),
    "tables/agreement.csv": ("seed", "alphas", "x.npy"),
    "figures/figure1.png": ("seed", "alphas", "x.npy"),
    "tables/weight_fits.csv": ("model.npy",),
}


def put(folder, key, value):
    """Make one choice. A replaced file keeps its size, and gets one old date."""
    config = folder.path / "config.yaml"
    if key.endswith(".npy"):
        content, shape = io.BytesIO(), (2, 1) if key == "x.npy" else 200
        np.save(content, np.random.default_rng(value).standard_t(3, shape))
        (folder.path / key).write_bytes(content.getvalue())
        os.utime(folder.path / key, (1e9, 1e9))
    else:
        config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {key: value}))


def test_random_histories_against_fresh_runs(new_folder):
    first = {key: values[0] for key, values in CHOICES.items()}

    def folder_with(choices):
        folder = new_folder(**FIXED)
        for key, value in choices.items():
            put(folder, key, value)
        return folder

    @cache
    def fresh(relevant, names):
        folder = folder_with(first | json.loads(relevant))
        folder.run(*(f"results/{name}" for name in names))
        return folder.results(*names)

    def fresh_bytes(name, choices):
        keys = RESULTS[name]
        alike = tuple(other for other in RESULTS if RESULTS[other] == keys)
        return fresh(json.dumps({key: choices[key] for key in keys}), alike)[name]

    start = folder_with(first)
    start.run(*(f"results/{name}" for name in RESULTS))

    def change_setting(history, key):
        values = CHOICES[key]
        history.choices[key] = values[1 - values.index(history.choices[key])]
        put(history.folder, key, history.choices[key])

    def restore(history, part):
        """Copy a part of the backup over the results, with its old dates."""
        shutil.copytree(history.backup / part, history.out / part, dirs_exist_ok=True)

    def back_up(history, _):
        shutil.copytree(history.out, history.backup, dirs_exist_ok=True)

    def delete(history, part):
        path = history.folder.path / part
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def overwrite(history, pattern):
        for path in history.out.glob(pattern):
            path.write_bytes(b"edited")
            os.utime(path, (4e9, 4e9))  # in the future

    def move_house(history, _):
        new = new_folder().path
        shutil.copytree(history.folder.path, new, copy_function=shutil.copy, dirs_exist_ok=True)
        history.folder = Folder(new)

    lost = (
        ".snakemake",
        "results/data",
        "results/models",
        *(f"results/{name}" for name in RESULTS),
    )
    events = st.one_of(
        st.tuples(st.just(event), st.sampled_from(arguments))
        for event, arguments in [
            (change_setting, list(CHOICES)),
            (change_setting, ["seed", "alphas", "x.npy"]),
            (restore, [".", "tables", "samples", "provenance"]),
            (back_up, [None]),
            (delete, lost),
            (overwrite, [*RESULTS, "data/shards/*/*"]),
            (move_house, [None]),
        ]
    )

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.choices, self.folder = dict(first), start
            move_house(self, None)
            self.backup = shutil.copytree(self.out, self.folder.path.parent / "backup")

        @property
        def out(self):
            return self.folder.path / "results"

        @rule(
            happenings=st.lists(events, min_size=2, max_size=4),
            names=st.lists(st.sampled_from(list(RESULTS)), min_size=1, max_size=2, unique=True),
        )
        def ask(self, happenings, names):
            for event, argument in happenings:
                event(self, argument)
            targets = [f"results/{name}" for name in names]
            ran = "Nothing to be done" not in self.folder.run(*targets)
            files = json.loads((self.out / "run.json").read_text())["files"]
            for name in (name for name in RESULTS if ran and files.get(name, {}).get("current")):
                assert (self.out / name).read_bytes() == fresh_bytes(name, self.choices)
            for name in names:
                assert (self.out / name).read_bytes() == fresh_bytes(name, self.choices)
            before = self.folder.results("**/*.*")
            assert self.folder.planned(*targets) == {}
            assert self.folder.results("**/*.*") == before

    count = int(os.environ.get("STABLENETS_HISTORIES", 3))
    limits = {"max_examples": count, "stateful_step_count": 6, "phases": [Phase.generate]}
    run_state_machine_as_test(
        History, settings=settings(suppress_health_check=list(HealthCheck), **limits)
    )
