import numpy as np
import pytest
from safetensors.numpy import save_file

from stablenets import fit_model
from stablenets.checkpoints.training_steps import training_steps


@pytest.mark.parametrize(
    ("names", "counters", "expected"),
    [
        (["best", "e1"], [{"epoch": 3, "step": 90}, {"epoch": 1, "step": 30}], ([90, 30], "step")),
        (["best", "e1"], [{"epoch": 3, "step": 0}, {"epoch": 1, "step": 0}], ([3, 1], "epoch")),
        (["epoch=1-step=40.ckpt", "epoch=0-step=20.ckpt"], [{}, {}], ([40, 20], "step")),
        (["checkpoint-1000", "checkpoint-500"], [{}, {}], ([1000, 500], "step")),
        (["loss0.5_epoch_12.pt", "loss0.7_epoch_3.pt"], [{}, {}], ([12, 3], "epoch")),
        (["resnet50_010.pt", "resnet50_009.pt"], [{}, {"step": 1}], ([10, 9], "name")),
        (["a.pt", "b7.pt"], [{}, {}], ([1, 2], "position")),
    ],
)
def test_where_the_steps_come_from(names, counters, expected):
    assert training_steps(names, counters) == expected


def test_a_run_holds_each_checkpoints_own_table_in_the_order_of_training(tmp_path):
    rng = np.random.default_rng(0)
    for name, step in (("best", 700), ("first", 0), ("last", 900)):
        tensors = {"fc.weight": rng.standard_t(3, (20, 20))}
        save_file(tensors, tmp_path / f"{name}.safetensors", {"global_step": str(step)})
    (tmp_path / "notes.txt").touch()
    run = fit_model(tmp_path / "*")
    assert run["step"].tolist() == [0, 700, 900]
    alone = [fit_model(tmp_path / name)["alpha"].item() for name in run["checkpoint"]]
    assert run["alpha"].tolist() == alone


def test_the_shards_of_one_model_are_no_run(tmp_path):
    for shard in (1, 2):
        save_file({f"{shard}.weight": np.ones(3)}, tmp_path / f"m-{shard}-of-2.safetensors")
    table = fit_model(sorted(tmp_path.iterdir()))
    assert "step" not in table and len(table) == 2


def test_different_models_are_no_run():
    with pytest.raises(ValueError, match="not one run"):
        fit_model([{f"{m}.{part}": np.ones(3) for part in ("weight", "bias")} for m in "ab"])
