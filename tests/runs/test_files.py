import pandas as pd
import pytest

from stablenets.numerics.seeds import stream
from stablenets.numerics.sources import PACKAGE, PIPELINE, imported_sources
from stablenets.runs.storage import replacing
from stablenets.runs.tables import read_table, write_table


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "result").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(tmp_path / "result") as file:
        file.write(b"half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]


def test_names_stay_text_in_tables(tmp_path):
    names = ["=1+1", "-x", "@a", "'quoted", 'a,"b"', "0.10", "NA", "$α$"]
    write_table(tmp_path / "t.csv", pd.DataFrame({"tensor": names, "loc": -1.5}))
    assert read_table(tmp_path / "t.csv").to_dict("list") == {"tensor": names, "loc": [-1.5] * 8}
    cells = pd.read_csv(tmp_path / "t.csv", keep_default_na=False)["tensor"]
    assert not cells.str.match("[=+@-]").any()


def test_streams_depend_on_seed_and_labels_but_not_on_spelling():
    draws = [
        stream(*name).random() for name in [(0, "a", 1), (1, "a", 1), (0, "b", 1), (0, "a", 2)]
    ]
    assert len(set(draws)) == 4
    assert stream(0, "a", 1.0).random() == draws[0]


def test_scripts_depend_on_the_core_that_they_use_and_no_more():
    def folders(script):
        return {path.parent.name for path in imported_sources(PIPELINE / "scripts" / script)}

    assert PACKAGE / "numerics/streams.py" in imported_sources(PIPELINE / "scripts/sample_shard.py")
    assert not folders("sample_shard.py") & {"plots", "limits", "checkpoints", "comparison"}
    assert not folders("draw_figure2.py") & {"networks", "sums", "fitting"}
