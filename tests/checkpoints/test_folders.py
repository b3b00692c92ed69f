import json

import pytest

from stablenets.checkpoints.folders import choose_weights, weight_files

SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
ODD_SHARDS = [f"model.safetensors-0000{i}-of-00002.safetensors" for i in (1, 2)]
INDEX = "model.safetensors.index.json"


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["pytorch_model.bin", "model.safetensors", "ema.safetensors"], ["model.safetensors"]),
        ([*SHARDS, INDEX, "consolidated.safetensors"], [INDEX]),
        (SHARDS, SHARDS),
        (ODD_SHARDS, ODD_SHARDS),
        ([*ODD_SHARDS, INDEX], [INDEX]),
        (["adapter_model.safetensors", "stats.npy", "pytorch_model.bin"], ["pytorch_model.bin"]),
        (["adapter_model.safetensors", "best.pth.tar"], ["best.pth.tar"]),
        (["model.fp16.safetensors", "pytorch_model.bin"], ["pytorch_model.bin"]),
        (["stats.npy", "vocabulary.bin", "last.ckpt"], ["last.ckpt"]),
        (["adapter_model.safetensors", "training_args.bin"], ["adapter_model.safetensors"]),
        (["training_args.bin", "optimizer.pt", "last.pth", "old/model.safetensors"], ["last.pth"]),
    ],
)
def test_choice(names, chosen):
    assert choose_weights(names, "there") == chosen


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["README.md"], "no weights"),
        (["a.pt", "b.pt"], "several"),
        (SHARDS[:1], "1 of its 2"),
        (["onnx/model.onnx"], "ONNX"),
        (["unet/model.safetensors"], "at its top"),
    ],
)
def test_no_clear_choice(names, cause):
    with pytest.raises(ValueError, match=f"there .*{cause}"):
        choose_weights(names, "there")


def test_a_missing_shard_is_named(tmp_path):
    (tmp_path / INDEX).write_text(json.dumps({"weight_map": dict(zip("ab", SHARDS, strict=True))}))
    (tmp_path / SHARDS[0]).touch()
    with pytest.raises(FileNotFoundError, match=SHARDS[1]):
        weight_files(tmp_path)


@pytest.mark.parametrize("text", ["{", "[]", '{"weight_map": {"a": "../other.safetensors"}}'])
def test_a_bad_index_is_named(tmp_path, text):
    (tmp_path / INDEX).write_text(text)
    with pytest.raises(ValueError, match=f"{INDEX} is not an index"):
        weight_files(tmp_path)
