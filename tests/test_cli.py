import subprocess
import sys

import pytest

from stablenets.commands.main import main
from stablenets.commands.run import snakemake_arguments
from stablenets.numerics.sources import PIPELINE


def test_init_writes_the_commented_config_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["init"])
    assert (tmp_path / "config.yaml").read_text() == (PIPELINE / "config.yaml").read_text()
    (tmp_path / "config.yaml").write_text("seed: 5")
    with pytest.raises(SystemExit, match="exists already"):
        main(["init"])
    assert (tmp_path / "config.yaml").read_text() == "seed: 5"


@pytest.mark.parametrize(
    ("words", "all_cores"),
    [([], True), (["-j", "1"], False), (["-c1"], False), (["--profile", "profiles/slurm"], False)],
)
def test_run_takes_all_cores_only_if_nothing_else_sets_them(words, all_cores):
    assert ("--cores=all" in snakemake_arguments(words)) == all_cores


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from stablenets import Network, SpectralMeasure, stable", {"matplotlib", "snakemake"}),
        (
            "from stablenets.commands.main import main\n"
            "try: main(['--help'])\nexcept SystemExit: pass",
            {"matplotlib", "numba", "pandas"},
        ),
    ],
)
def test_start_up_loads_only_what_it_needs(code, absent):
    program = f"{code}\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "stablenets" in loaded and not absent & set(loaded)
