"""The settings that describe the network and its inputs."""

from collections.abc import Mapping
from typing import Any

from stablenets.networks.architecture import checked_inputs
from stablenets.numerics.arguments import Floats

NETWORK_KEYS = ("activation", "sigma_w", "sigma_b")


def network_arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `Architecture`, besides alpha and depth."""
    return {key: settings[key] for key in NETWORK_KEYS}


def load_inputs(setting: Any, rows: list[int] | None = None) -> Floats:
    """The k inputs, or some `rows` of them, from a list or from a file."""
    if isinstance(setting, str):
        from stablenets.runs.user_tables import read_user_array

        try:
            setting = read_user_array(setting)
        except ValueError as error:
            raise ValueError(f"inputs: {error}") from None
    return checked_inputs(setting, "inputs")[rows or slice(None)]


def compared_inputs(pair: list[int], k: int) -> list[int]:
    """The rows of the inputs that are compared: the pair, or the only one."""
    if k == 1:
        return [0]
    if max(pair) >= k:
        raise ValueError(f"pair must pick from the inputs 0 to {k - 1}, not {pair}")
    return pair
