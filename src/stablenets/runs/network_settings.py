"""The settings that describe the network and its inputs."""

from collections.abc import Mapping
from typing import Any

from stablenets.networks.architecture import Architecture, checked_inputs
from stablenets.numerics.arguments import Floats
from stablenets.runs.layer_text import activation_setting, built, layers_setting

_SHORTHAND_KEYS = ("activation", "sigma_w", "sigma_b", "fan_in", "weights")
LIMIT_KEYS = (*_SHORTHAND_KEYS, "layers")  # with `log_scaling`, those of a finite network


def resolved_network(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """`activation` and `layers` as plain data. With `layers`, `depths` is that network's depth."""
    activation = activation_setting(settings["activation"])
    if not settings["layers"]:
        return {"activation": activation, "layers": None}
    try:
        layers = layers_setting(settings["layers"])
        depths = [architecture({"layers": layers}, settings["alphas"][0]).depth]
    except ValueError as error:
        raise ValueError(f"layers: {error}") from None
    changes = {"activation": activation, "layers": layers, "depths": depths}
    ignored = [key for key in _SHORTHAND_KEYS if {**settings, **changes}[key] != defaults[key]]
    if ignored := ignored + ["depths"] * (settings["depths"] not in (depths, defaults["depths"])):
        raise ValueError(f"layers replaces {', '.join(ignored)}; leave those at their defaults")
    return changes


def network_arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of `Architecture`, besides alpha and depth."""
    scaling = {"log_scaling": settings.get("log_scaling", True)}
    if settings["layers"]:
        return scaling | {"layers": [built(item) for item in settings["layers"]]}
    shorthand = {key: settings[key] for key in _SHORTHAND_KEYS}
    return scaling | shorthand | {"activation": built(settings["activation"])}


def architecture(settings: Mapping[str, Any], alpha: float) -> Architecture:
    """The network at the greatest of `depths`."""
    depth = None if settings["layers"] else max(settings["depths"])
    return Architecture(alpha, depth, **network_arguments(settings))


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
