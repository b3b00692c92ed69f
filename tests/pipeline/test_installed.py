"""The pipeline as it is installed from a wheel, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from small_run import Folder

from stablenets.numerics.sources import PIPELINE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "site packages"
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, PIPELINE], check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def installed(site):
    return {"env": os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}}


@pytest.fixture(scope="module")
def done(new_folder, site, installed):
    folder, files = (
        new_folder(figure3_layers=["*[</script>{x}]"]),
        set(site.rglob("*")),
    )
    folder.run(**installed)
    assert set(site.rglob("*")) == files, "a run must not write into the install"
    return folder


def test_the_report_is_one_page_on_which_names_stay_text(done, installed):
    done.run("--report", "report.html", **installed)
    page = (done.path / "report.html").read_text()
    assert "figure1_difference.png" in page and "weight_fits.csv" in page
    assert "$1$ <b>" not in page and "</script>{x}" not in page and "/script>{x}" in page


def test_python_may_live_in_a_path_with_spaces(new_folder, tmp_path):
    (tmp_path / "my env").symlink_to(sys.prefix)
    folder, python = new_folder(), tmp_path / "my env/bin/python"
    command = [python, "-c", "from stablenets.commands.main import main; main()"]
    folder.run("results/samples/alpha=1.5/measures.npz", command=command)
    assert folder.results()


def test_an_edit_reruns_its_dependants_and_a_touch_nothing(done, site, installed):
    plot = site / "stablenets/plots/comparison.py"
    original = plot.read_text()
    plot.touch()
    assert done.planned(**installed) == {}
    plot.write_text(f"{original}# restyled\n")
    assert done.planned(**installed) == {"draw_figure1": 1}
    plot.write_text(original)


def test_verify_catches_a_wrong_scaling_exponent(done, site, installed, tmp_path):
    folder = Folder(shutil.copytree(done.path, tmp_path / "run"))
    words = ("verify", "--config", f"reference={done.path / 'results'}")
    assert "Verified." in folder.run(*words, **installed)
    core = site / "stablenets/networks/architecture.py"
    original = core.read_text()
    core.write_text(original.replace("1 / read_units / (", "read_units**-0.99 / ("))
    output = folder.run(*words, fails=True, **installed)
    core.write_text(original)
    assert "DIFFERS: agreement.csv" in output and "agrees: weight_fits.csv" in output
