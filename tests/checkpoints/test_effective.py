"""The weight that is fitted against the one that PyTorch's layer uses."""

import copy

import numpy as np
import pandas as pd
import pytest

from stablenets import fit_model, stable
from stablenets.checkpoints.effective import effective_weights
from stablenets.checkpoints.nested import read_nested

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "ignore::DeprecationWarning", "ignore:.*quantiz"
)

nn = torch.nn
prune = pytest.importorskip("torch.nn.utils.prune")


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("stablenets.checkpoints.pytorch.CHUNK_VALUES", 100)
    torch.manual_seed(0)


def weights_of(source):
    tensors = effective_weights(read_nested(source, "").tensors)
    return {tensor.name: tensor.whole().astype(float) for tensor in tensors}


STORED = {
    "weight norm": nn.utils.weight_norm,
    "weight norm by taps": lambda layer: nn.utils.weight_norm(layer, dim=2),
    "new weight norm": nn.utils.parametrizations.weight_norm,
    "new weight norm of the whole": lambda m: nn.utils.parametrizations.weight_norm(m, dim=None),
    "spectral norm": nn.utils.spectral_norm,
    "new spectral norm": nn.utils.parametrizations.spectral_norm,
    "mask": lambda layer: prune.l1_unstructured(layer, "weight", 0.4),
    "mask and weight norm": lambda m: prune.l1_unstructured(nn.utils.weight_norm(m), "weight_v", 9),
}


@pytest.mark.parametrize("layer", [nn.Conv1d, nn.ConvTranspose1d])
@pytest.mark.parametrize("storage", STORED)
def test_the_pieces_become_the_weight_that_the_layer_uses(storage, layer):
    module = nn.Sequential(STORED[storage](layer(12, 10, 3)))
    with torch.no_grad():
        for parameter in module.parameters():
            parameter *= 1 + torch.rand(parameter.shape)
    for training in (True, False, False):  # hooks renew the weight in a forward pass
        module.train(training)(torch.ones(1, 12, 5))
    used, before = module[0].weight.detach().numpy(), copy.deepcopy(module.state_dict())
    for source in (module.state_dict(), module.train()):
        found = weights_of(source)
        assert set(found) == {"0.weight", "0.bias"}
        np.testing.assert_allclose(found["0.weight"], used, rtol=1e-5)
    assert all(torch.equal(value, before[key]) for key, value in module.state_dict().items())


def test_a_masked_layer_has_the_table_that_it_has_after_prune_remove():
    layer = nn.Linear(60, 50)
    layer.weight.data = torch.tensor(stable.rvs(1.6, size=(50, 60), rng=0), dtype=torch.float32)
    masked = fit_model(prune.l1_unstructured(layer, "weight", 0.3).state_dict())
    pd.testing.assert_frame_equal(masked, fit_model(prune.remove(layer, "weight").state_dict()))
    assert masked["zeros"][0] == 900


def test_a_live_module_evaluates_any_parametrization():
    layer = nn.utils.parametrizations.orthogonal(nn.Linear(6, 6, bias=False))
    np.testing.assert_equal(weights_of(layer), {"weight": layer.weight.detach().numpy()})


@pytest.mark.parametrize(
    ("dtype", "name", "block", "shape", "top"),
    [
        ("float8_e4m3fn", "weight_scale", (192, 300), (), 1),
        ("float8_e5m2", "weight_scale", (1, 300), (192, 1), 1),
        ("float8_e4m3fn", "weight_scale_inv", (128, 128), (2, 3), 1),
        ("int8", "weight_scale", (1, 60), (192, 5), 1),
        ("int8", "SCB", (1, 300), (192,), 127),
    ],
)
def test_codes_are_multiplied_by_their_scales(tmp_path, dtype, name, block, shape, top):
    from safetensors.torch import save_file

    codes = (20 * torch.randn(192, 300)).round().to(getattr(torch, dtype))
    scales = 0.01 + torch.rand(shape)
    grid = scales.reshape(-(-192 // block[0]), -1).numpy()
    weight = codes.float().numpy() * np.kron(grid / top, np.ones(block))[:192, :300]
    state = {"fc.weight": codes, f"fc.{name}": scales, "fc.input_scale": torch.ones(())}
    np.testing.assert_allclose(weights_of(state)["fc.weight"], weight, rtol=1e-6)
    save_file(state, tmp_path / "m.safetensors")
    table = fit_model(tmp_path / "m.safetensors")
    assert table["kind"].tolist() == ["weight", "buffer"]
    assert table["alpha"][0] == pytest.approx(fit_model(weight)["alpha"][0], abs=2e-3)


def test_pytorchs_own_quantised_layers():
    module = torch.ao.quantization.quantize_dynamic(nn.Sequential(nn.Linear(9, 8)))
    used = module[0].weight().dequantize().numpy()
    np.testing.assert_equal(weights_of(module.state_dict())["0.weight"], used)


def test_packed_codes_and_their_scales_are_not_taken_for_weights():
    packed = torch.randint(0, 255, (40, 40), dtype=torch.uint8)
    state = {"a.weight": packed, "a.weight_scale": torch.rand(40, 5), "b.qweight": packed.int()}
    table = fit_model(state | {"b.scales": torch.rand(40, 5), "a.weight.absmax": torch.rand(99)})
    assert table["alpha"].isna().all()
    assert set(table["status"]) == {"unsupported type", "not a parameter"}
