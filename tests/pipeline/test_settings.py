"""Figure 1 and the studies under settings far from the paper's."""

import numpy as np
import pytest

from stablenets.runs.tables import read_table

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("inputs", "settings"),
    [
        (
            np.arange(12.0).reshape(4, 3) / 9,
            {"pair": [3, 1], "spectral_method": "qmc", "depths": [1, 3]},
        ),
        ([[0.7]], {"activation": "relu", "depths": [1, 2]}),
        ([[0.0], [0.0]], {"sigma_b": 0, "width": 1, "spectral_method": "quadrature"}),
    ],
)
def test_every_figure_is_made(new_folder, inputs, settings):
    folder = new_folder(inputs="my inputs.npy", **settings)
    np.save(folder.path / "my inputs.npy", inputs)
    folder.run("figure1", "studies")
    assert len(folder.results("figures/*.png")) == 13
    table = read_table(folder.path / "results/tables/agreement.csv")
    assert table.notna().all(axis=None)
    # The first layer is exactly stable. 1.64 times the 5% point is that of one in ten thousand.
    exact = table[(table["depth"] == 1) | (table["scale_accurate"] == 0)]
    assert len(exact) and (exact["ks_network_accurate"] < 1.64 * exact["ks_one_sample_noise"]).all()
    np.save(folder.path / "my inputs.npy", np.add(inputs, 1))
    assert folder.planned("figure1")["sample_shard"] == 1
