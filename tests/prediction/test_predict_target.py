import numpy as np
import pandas as pd
import pytest
from small_run import Folder

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("target", ["price", "verdict"])
def test_a_table_with_text_and_gaps_is_predicted(tmp_path, target):
    rng = np.random.default_rng(0)
    size, colour = rng.random(60), rng.choice(["red", "blue"], 60)
    price = size + 5 * (colour == "red") + 0.05 * rng.standard_normal(60)
    values = {"price": price, "verdict": np.where(price > 3, "=dear", "cheap")}[target]
    data = pd.DataFrame(
        {target: values, "name": [f"item {n}" for n in range(60)], "size": size, "colour": colour}
    )
    data.loc[3, "size"] = data.loc[5, target] = np.nan
    data.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "new.csv").write_text("colour,size,name\nred,0.5,a\nblue,,b\n")
    folder = Folder(tmp_path)
    words = "predict", "--config", "data=data.csv", f"target={target}", "prediction_folds=2"
    folder.run(*words, "new_data=new.csv")

    table = pd.read_csv(tmp_path / "results/tables/predictions.csv")
    assert table["row"].tolist() == [*range(2, 62), 2, 3]
    assert table.index[table["fold"].isna()].tolist() == [5, 60, 61]
    scores = pd.read_csv(tmp_path / "results/tables/prediction_scores.csv")
    if target == "price":
        assert table["prediction"][[5, 60]].tolist() == pytest.approx([price[5], 5.5], abs=0.2)
        assert table["prediction"][61] == pytest.approx(0.5, abs=0.4)  # blue, of the median size
        assert scores["rmse"].max() < 0.2
    else:
        assert table["prediction"][60:].tolist() == ["'=dear", "cheap"]
        assert scores["accuracy"].min() == 1
    assert (tmp_path / "results/figures/prediction.png").exists()

    (tmp_path / "new.csv").write_text("colour,size,name\nred,0.7,a\n")
    assert "predict_fold" not in folder.planned(*words, "new_data=new.csv")
    (tmp_path / "new.csv").write_text("colour,name\nred,a\n")
    assert "new_data lacks the column 'size'" in folder.run(*words, "new_data=new.csv", fails=True)
