"""`layers`, and a user's own activation, in a config."""

import json

import numpy as np
import pytest

from stablenets import Network
from stablenets.layers import Conv, Dense, Flatten, Residual
from stablenets.numerics.sources import PIPELINE
from stablenets.runs.config import resolve_config
from stablenets.runs.config_text import command_line_settings
from stablenets.runs.network_settings import architecture

BLOCK = Residual(["tanh", Conv(3, sigma_w=0.5)])
CNN = Network(1.5, layers=[Conv(3, 2, fan_in=True), BLOCK, "erf", Flatten(), Dense()])
PYTHON = (
    '[Conv(3, 2, fan_in=True), Residual(["tanh", Conv(3, sigma_w=.5)]), "erf", Flatten(), Dense()]'
)


@pytest.fixture
def resolved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("images.npy", np.ones((2, 4, 4)))
    (tmp_path / "mine.py").write_text("import numpy as np\nsoft, square = np.arctan, np.square")

    def resolve(text="", *words):
        (tmp_path / "c.yaml").write_text(f"inputs: images.npy\n{text}")
        return resolve_config(PIPELINE, [tmp_path / "c.yaml"], command_line_settings(words))

    return resolve


@pytest.mark.parametrize(
    "given",
    [
        ("", f"layers={PYTHON}"),
        (f"layers: '{PYTHON}'",),
        (
            "layers:\n- conv(3, stride=2, fan_in=true)\n- Residual([tanh, Conv(3, sigma_w=5e-1)])\n"
            "- ERF\n- flatten\n- dense",
        ),
        (
            "layers: [Conv(3, 2, fan_in=True), {residual: [tanh, {conv: {kernel_size: 3, "
            "sigma_w: 0.5}}]}, erf, Flatten, Dense()]",
        ),
    ],
)
def test_each_spelling_gives_the_network_and_one_stored_form(resolved, given):
    settings = resolved(*given)
    assert architecture(settings, 1.5).layers == CNN.layers and settings["depths"] == [3]
    assert json.dumps(settings) == json.dumps(resolved("", f"layers={PYTHON}"))
    assert resolve_config(PIPELINE, [], json.loads(json.dumps(settings))) == settings


@pytest.mark.parametrize("text", ["activation: mine.py:soft", "layers: Dense, mine.py:soft, Dense"])
def test_an_own_activation(resolved, text):
    assert architecture(resolved(text), 1).layers[1].function is np.arctan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("layers: [Dense, tanh, Dens()]", "layers: Dens is no layer"),
        ("layers: [Dense(sigma=2)]", "layers: Dense: .* 'sigma'"),
        ("layers: [Dense, tanh]", "layers: .*last layer"),
        ("layers: [Conv(3)]", "layers must end in one number"),
        ("layers: [Conv(9, padding=valid), tanh, Flatten, Dense]", "layers, at α = 0.5.*Conv"),
        ("layers: __import__('os').getcwd()", "layers: cannot read"),
        ("layers: [Dense]\nsigma_w: 2", "layers replaces sigma_w"),
        ("layers: [Dense]\ndepths: 5", "layers replaces depths"),
        ("weights: student", "at α = 2 of alphas"),
        ("width: [3, 4]", "width must be one number, or 9"),
        ("activation: swishy", "activation must be"),
        ("activation: mine.py:absent", "mine.py:absent cannot be loaded"),
        ("activation: mine.py:square", "grows faster"),
    ],
)
def test_a_bad_network_is_named(resolved, text, message):
    with pytest.raises(ValueError, match=message):
        resolved(text)
