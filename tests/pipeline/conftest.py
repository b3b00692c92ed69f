import numpy as np
import pytest
import yaml
from small_run import SMALL, Folder


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    """Makes working folders, with a space in their path, that hold a small config."""
    model = tmp_path_factory.mktemp("model") / "synthetic.npz"
    rng = np.random.default_rng(0)
    sizes = {"fc1.weight": (30, 40), "fc1.bias": 60, "fc2.weight": (60, 30), "fc2.bias": 60}
    np.savez(model, **{name: rng.standard_t(3, size) for name, size in sizes.items()})

    def make(**settings):
        path = tmp_path_factory.mktemp("run") / "my run"
        path.mkdir()
        models = [{"name": "=synthetic $1$ <b>", "source": str(model)}]
        (path / "config.yaml").write_text(yaml.safe_dump(SMALL | {"models": models} | settings))
        return Folder(path)

    return make
