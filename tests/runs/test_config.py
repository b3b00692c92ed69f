import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stablenets.numerics.sources import PIPELINE
from stablenets.runs.config import resolve_config
from stablenets.runs.config_text import command_line_settings
from stablenets.runs.sampling_cost import SamplingCost
from stablenets.runs.storage import read_json

DEFAULTS = resolve_config(PIPELINE)


@pytest.fixture
def resolved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def resolve(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return resolve_config(PIPELINE, [tmp_path / "mine.yaml"])

    return resolve


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("samples: 2e5", "samples", 200_000),
        ("samples: 200_000", "samples", 200_000),
        ("samples: '2000'", "samples", 2000),
        ("width: 010", "width", 10),
        ("width: 10.0", "width", 10),
        ("alphas: 1", "alphas", [1.0]),
        ("alphas: [1, 1.0, .5, 5e-1]", "alphas", [1.0, 0.5]),
        ("activation: ReLU", "activation", "relu"),
        ("sigma_b: 0", "sigma_b", 0.0),
        ("sigma_w: 1e-3", "sigma_w", 0.001),
        ("inputs: [0, −1]", "inputs", [[0.0], [-1.0]]),
        ("inputs: -0.7", "inputs", [[-0.7]]),
        ("inputs: [[1,0], [0,1]]", "inputs", [[1.0, 0.0], [0.0, 1.0]]),
        ("strict: Yes", "strict", True),
        ("models: a/b", "models", ["a/b"]),
        ("models: {source: a/b, revision: 1e5}", "models", [{"source": "a/b", "revision": "1e5"}]),
        ("figure3_layers: 2", "figure3_layers", 2),
        ("figure3_layers: fc*", "figure3_layers", ["fc*"]),
        ("\ufeffseed: 3\r\n\r\n# note\r\n", "seed", 3),
        ("# nothing", "seed", 0),
    ],
)
def test_configs_as_people_type_them(resolved, text, key, value):
    assert repr(resolved(text)) == repr(DEFAULTS | {key: value})


def test_command_line_values_arrive_as_text_or_floats():
    settings = resolve_config(PIPELINE, [], {"samples": 1e5, "alphas": ["0.5", "1", "1.5", "2"]})
    assert repr(settings) == repr(DEFAULTS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alpha: 1", "alpha: unknown key; did you mean alphas"),
        ("seed: 1\nseed: 2", "seed: given twice"),
        ("alphas: [0]", "alphas"),
        ("alphas: 2.1", "alphas"),
        ("alphas: 1,5", "alphas"),
        ("alphas: []", "alphas"),
        ("alphas: [.nan]", "alphas"),
        ("sigma_w: NaN", "sigma_w"),
        ("sigma_b: -1", "sigma_b"),
        ("width:", "width"),
        ("width: 2.5", "width"),
        ("width: true", "width"),
        ("samples: 100.000", "samples: 100.000 is ambiguous"),
        ("samples: 1e12", "samples"),
        ("depths: 5000", "depths"),
        ("spectral_points: 1e9", "spectral_points"),
        ("inputs: [[1], [2, 3]]", "inputs"),
        ("inputs: [[1], [inf]]", "inputs"),
        ("inputs: absent.npy", "inputs"),
        ("inputs: mine.yaml", "inputs"),
        ("pair: [0, 2]", "pair"),
        ("figure_font: No Such Sans", "figure_font"),
        ("inputs: [[-0,5], [1,0]]", "inputs: the comma in -0,5"),
        ("study_points: [64, 1,024]", "study_points: the comma in 1,024"),
        ("study_points: [64, 1,500]", "study_points: the comma in 1,500"),
        ("study_points: [1,024]", "study_points: the comma in 1,024"),
        ("outdir: mine.yaml/results", "outdir must be a folder"),
        (f"outdir: {PIPELINE}/results/reference", "outdir must lie outside"),
        (f"outdir: {PIPELINE}/results/reference/tables", "outdir must lie outside"),
        ("inputs: [1, 2, 3]\nspectral_method: quadrature", "spectral_method"),
        ("shard_size: 1", "jobs"),
        ("shard_size: many", "shard_size"),
        ("models: [{sorce: a/b}]", "models.sorce"),
        ("reference: nowhere", "reference"),
        ("outdir: '{x}'", "outdir"),
        ("seed: [1", "cannot read"),
        ("just words", "key: value"),
    ],
)
def test_bad_settings_are_named(resolved, text, message):
    with pytest.raises(ValueError, match=message):
        resolved(text)


@pytest.mark.parametrize("text", ["2024_01_15", "1.10", "007", "true", "1e5", "a: b", "[1]"])
def test_text_on_the_command_line_stays_as_typed(text):
    typed = command_line_settings([f"outdir={text}", "alphas=[2,1]", "samples=1e3", "target=007"])
    wanted = {"outdir": text, "alphas": [2, 1], "samples": 1000, "target": "007"}
    assert resolve_config(PIPELINE, [], typed) == DEFAULTS | wanted


def test_a_config_of_format_1_opens_unchanged(monkeypatch):
    monkeypatch.chdir(PIPELINE / "tests/format_1")
    stored = read_json("run.json")["config"]
    assert stored.items() <= resolve_config(PIPELINE, [], stored).items()


def test_too_many_inputs_are_refused(resolved):
    np.save("many.npy", np.zeros((10_001, 1)))
    with pytest.raises(ValueError, match="inputs may hold"):
        resolved("inputs: many.npy")


@given(st.integers(100, 10**7), st.integers(1, 1000), st.integers(1, 100))
def test_shards_cover_the_networks_once_and_stay_small(samples, width, k):
    shards = SamplingCost(DEFAULTS | {"samples": samples, "width": width}, (k, 1)).shards()
    assert [0, *(one.stop for one in shards)] == [*(one.start for one in shards), samples]
    assert max(map(len, shards)) * k * len(DEFAULTS["depths"]) <= 10**7
