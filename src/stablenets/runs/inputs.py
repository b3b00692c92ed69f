"""The `inputs` and `pair` settings."""

from typing import Any

import numpy as np

from stablenets.networks.architecture import checked_inputs
from stablenets.numerics.arguments import Floats


def load_inputs(setting: Any, rows: list[int] | None = None) -> Floats:
    """The k × I inputs, or some `rows` of them, from a list or from the path of an `.npy` file."""
    if isinstance(setting, str):
        try:
            setting = np.lib.format.open_memmap(setting, mode="r")
        except (OSError, ValueError) as error:
            raise ValueError(f"inputs is no list, and no readable .npy file: {error}") from None
    return checked_inputs(setting, "inputs")[rows or slice(None)]


def compared_inputs(pair: list[int], k: int) -> list[int]:
    """The rows of the inputs that are compared: the pair, or the only one."""
    if k == 1:
        return [0]
    if max(pair) >= k:
        raise ValueError(f"pair must pick from the inputs 0 to {k - 1}, not {pair}")
    return pair
