"""Named arrays on disk, as `.npz` files whose bytes depend on the arrays alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stablenets.runs.files import StrPath, replacing


def write_arrays(path: StrPath, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: StrPath) -> dict[str, Any]:
    with np.load(path) as archive:
        return dict(archive)
