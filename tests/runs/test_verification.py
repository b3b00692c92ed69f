"""`verify` against the committed reference."""

import shutil

import numpy as np
import pytest
import yaml

from stablenets.numerics.sources import PIPELINE
from stablenets.runs.config import resolve_config
from stablenets.runs.storage import read_json
from stablenets.runs.tables import read_table, write_table
from stablenets.runs.verification import verify

REFERENCE = PIPELINE / "results/reference"
RULES = yaml.safe_load((PIPELINE / "workflow/tolerances.yaml").read_text())
DEFAULTS = resolve_config(PIPELINE)
KEYS = {"agreement": ["seed", "width"], "fit_validation": ["seed"]}


@pytest.fixture
def check(tmp_path):
    """Verifies a copy of the reference after an edit to one table, its settings or its models."""

    def run(name="agreement", edit=lambda table: table, settings=None, models=lambda one: one):
        shutil.copytree(REFERENCE / "tables", tmp_path, dirs_exist_ok=True)
        write_table(tmp_path / f"{name}.csv", edit(read_table(tmp_path / f"{name}.csv")))
        records = [models(one) for one in read_json(REFERENCE / "run.json")["models"]]
        config = DEFAULTS | (settings or {})
        tables = {
            table: (tmp_path / f"{table}.csv", {key: config[key] for key in KEYS.get(table, [])})
            for table in RULES
        }
        verdict = verify(tables, records, REFERENCE, RULES, DEFAULTS)
        return verdict.passed, "\n".join(verdict.lines)

    return run


def cell(column, change):
    def edit(table):
        values = table[column].tolist()
        return table.assign(**{column: [change(values[0]), *values[1:]]})

    return edit


def test_the_reference_is_of_the_default_config_and_allows_rounding(check):
    assert check(edit=cell("median_network", lambda value: value * (1 + 1e-6)))[0]


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("agreement", cell("ks_network_limit", lambda value: value + 1e-3), "ks_network_limit is"),
        ("agreement", cell("median_network", lambda value: value * 1.01), "median_network is"),
        ("agreement", cell("median_limit", lambda value: np.nan), "median_limit is nan"),
        ("agreement", cell("median_limit", lambda value: "many"), "median_limit is many"),
        ("agreement", lambda table: table[1:], "row is missing"),
        ("agreement", lambda table: table.iloc[[0, *range(len(table))]], "row is repeated"),
        ("agreement", lambda table: table.drop(columns="samples"), "columns in only one"),
        ("weight_fits", cell("alpha", lambda value: value + 1e-3), "alpha is"),
        ("weight_fits", cell("n", lambda value: value + 1), "n is"),
        ("weight_fits", cell("status", lambda value: "fine"), "status is fine"),
        ("fit_validation", cell("alpha_coverage", lambda value: value - 0.02), "alpha_coverage is"),
    ],
)
def test_an_edited_table_is_caught(check, name, edit, message):
    passed, output = check(name, edit)
    assert not passed and message in output and f"DIFFERS: {name}.csv" in output


def test_another_config_is_named(check):
    passed, output = check(settings={"width": 301})
    assert not passed and "CONFIG DIFFERS: width is 301, the reference has 300" in output
    assert "not checked: agreement.csv" in output and "agrees: weight_fits.csv" in output


def test_a_model_that_could_not_be_fetched_is_not_checked(check):
    passed, output = check(
        "weight_fits",
        lambda table: table[table["model"] != "VGG-16"],
        models=lambda one: one | {"missing": "offline"} if one["name"] == "VGG-16" else one,
    )
    assert passed and "not checked: VGG-16, which could not be fetched" in output


def test_other_weights_are_caught(check):
    passed, output = check(models=lambda one: one | {"checksums": {"model.safetensors": "0"}})
    assert not passed and "the weights of VGG-16" in output
