"""A network in words, for the heading of a figure."""

from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any

from stablenets.layers import Activation
from stablenets.networks.architecture import Architecture


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, Activation):
        return value.name
    if isinstance(value, bool | int | float | str):
        return f"{value:g}" if isinstance(value, float) else str(value)
    given = [
        ("" if field.default is MISSING else f"{field.name}=") + _value(getattr(value, field.name))
        for field in fields(value)
        if field.init and getattr(value, field.name) != field.default
    ]
    return type(value).__name__ + (f"({', '.join(given)})" if given else "")


def describe(network: Architecture, varied: Sequence[str] = ()) -> str:
    """Its activation and scales, or its layers, without the config keys that a figure has `varied`.

    >>> describe(Architecture(1.5, 3, sigma_b=0.1, weights="student"))
    'Activation tanh, weight scale 1, bias scale 0.1, student weights.'
    """
    if network.activation is None:
        text = f"Layers: {', '.join(map(_value, network.layers))}."
    else:
        parts = {
            "activation": f"activation {network.activation.name}",
            "sigma_w": f"weight scale {network.sigma_w:g}",
            "sigma_b": f"bias scale {network.sigma_b:g}",
            "fan_in": "first layer scaled by its fan-in" * network.fan_in,
            "weights": f"{network.weights} weights" * (network.weights != "stable"),
        }
        text = ", ".join(part for key, part in parts.items() if part and key not in varied)
        text = f"{text[0].upper()}{text[1:]}."
    if network.needs_log_scaling and not network.log_scaling:
        text += (
            " At α < 2 the networks lack the log n in their scaling, and so diverge;"
            " the limit is that of networks with it."
        )
    return text
