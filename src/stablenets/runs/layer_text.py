"""The settings `layers` and `activation`: from what people type to plain data, and on to layers.

Plain data is what `run.json` stores, and is itself a valid setting:
[{"conv": {"kernel_size": 3}}, "tanh", {"residual": {"layers": ["tanh", {"dense": {}}]}}].
"""

import ast
import inspect
import re
import runpy
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from stablenets import layers as catalogue
from stablenets.layers.activations import Activation, as_activation
from stablenets.runs.job import UserFile

_ABSTRACT = ("Activation", "Layer", "Weighted")
_CLASSES = {n.lower(): getattr(catalogue, n) for n in catalogue.__all__ if n not in _ABSTRACT}
_UNQUOTED_FUNCTION = re.compile(r"""(?<![^\s,\[(])[^\s,\[\]()'"]+\.py:\w+(?![\w'"])""")
_WORDS = {"true": True, "false": False}


class UserFunction(UserFile):
    """A function in a user's Python file, written as `file.py:name`."""

    @property
    def path(self) -> str:
        return self.rpartition(":")[0]


def activation_setting(text: str) -> str:
    if re.fullmatch(r".+\.py:\w+", text):
        return UserFunction(Path(text).expanduser())
    try:
        return as_activation(text).name
    except ValueError as error:
        raise ValueError(f"{error}. Your own is written as file.py:name") from None


def layers_setting(value: Any) -> list[Any]:
    """From Python's spelling, such as `Conv(3), tanh, Flatten, Dense`, or from plain data."""
    items: list[Any] = []
    # YAML cuts `Conv(3, stride=2)` at its comma, so neighbouring pieces of text are read as one.
    pieces = value if isinstance(value, list) else [value]
    for is_text, group in groupby(pieces, lambda piece: isinstance(piece, str)):
        alike = list(group)
        items += _read_text(", ".join(alike)) if is_text else alike
    return [_layer(item) for item in items]


def _read_text(text: str) -> list[Any]:
    try:
        tree = ast.parse(f"[{_UNQUOTED_FUNCTION.sub(lambda m: repr(m[0]), text)}]", mode="eval")
        items = _read_node(tree.body)
    except (SyntaxError, ValueError):
        example = "Conv(3, fan_in=true), tanh, Flatten, Dense"
        raise ValueError(f"cannot read {text}; write, for example, {example}") from None
    return items[0] if len(items) == 1 and isinstance(items[0], list) else items


def _read_node(node: ast.expr) -> Any:
    """Nothing in the text is run."""
    match node:
        case ast.List(items):
            return [_read_node(item) for item in items]
        case ast.Name(name):
            return name
        case ast.Call(ast.Name(name), arguments, keywords):
            named = {keyword.arg: _read_node(keyword.value) for keyword in keywords}
            return name, [_read_node(argument) for argument in arguments], named
    return ast.literal_eval(node)


def _layer(item: Any) -> Any:
    arguments: list[Any]
    named: dict[str, Any]
    match item:
        case str() if _class_key(item) not in _CLASSES:
            return activation_setting(item)
        case str():
            name, arguments, named = item, [], {}
        case (str() as name, list() as arguments, dict() as named):
            pass
        case dict() if len(item) == 1:
            ((name, given),) = item.items()
            arguments, named = (
                ([], given) if isinstance(given, dict) else ([given] * bool(given), {})
            )
        case _:
            raise ValueError(f"{item!r} is no layer")
    if _class_key(name) not in _CLASSES:
        known = ", ".join(kind.__name__ for kind in _CLASSES.values())
        raise ValueError(f"{name} is no layer; there are {known}, and activations")
    try:
        bound = inspect.signature(_CLASSES[_class_key(name)]).bind(*arguments, **named).arguments
    except TypeError as error:
        raise ValueError(f"{name}: {error}") from None
    values = {key: layers_setting(v) if key == "layers" else _value(v) for key, v in bound.items()}
    return {_class_key(name): values}


def _class_key(name: str) -> str:
    return name.lower().replace("_", "")


def _value(value: Any) -> Any:
    """A number has one spelling, whether it came as text or not."""
    if isinstance(value, list | tuple):
        return [_value(item) for item in value]
    text = str(value).lower()
    try:
        return int(float(text)) if float(text).is_integer() else float(text)
    except ValueError:
        return _WORDS.get(text, text)


def built(item: str | Mapping[str, Any]) -> Any:
    """The layer or the activation for one item of plain data."""
    if isinstance(item, UserFunction):
        return _own_activation(item)
    if isinstance(item, str):
        return item
    ((name, values),) = item.items()
    inner = {"layers": [built(one) for one in values["layers"]]} if "layers" in values else {}
    return _CLASSES[name](**values | inner)


def _own_activation(reference: UserFunction) -> Activation:
    name = reference.rpartition(":")[2]
    try:
        function = runpy.run_path(reference.path)[name]
    except Exception as error:  # the file is the user's, and may raise anything
        raise ValueError(f"activation {reference} cannot be loaded: {error!r}") from None
    if isinstance(function, Activation):
        return Activation(function.function, function.growth, name)
    return Activation(function, name=name)
