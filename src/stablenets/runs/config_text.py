"""Settings as people type them, turned into the types that the schema asks for."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

Schema = Mapping[str, Any]

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = ("", "~", "null", "none")


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, because YAML's own guesses turn 010 into 8 and 1e5 into text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise ValueError(f"{key.value}: given twice (line {key.start_mark.line + 1})")
            seen.add(str(key.value))
            _refuse_commas_in_numbers(str(key.value), value)
        return super().construct_mapping(node, deep)


class _TypedWord(str):
    """A value from the command line. It stays as typed if its setting is text."""


def _refuse_commas_in_numbers(key: str, node: yaml.Node) -> None:
    """YAML ends an item at each comma, so it would read [64, 1,024] as three numbers."""
    if not isinstance(node, yaml.SequenceNode):
        return
    pairs = list(pairwise(node.value))
    gaps = [right.start_mark.index - left.end_mark.index for left, right in pairs]
    for (left, right), gap in zip(pairs, gaps, strict=True):
        text = f"{left.value},{right.value}"
        joined = gap == 1 and re.fullmatch(r"[-+−]?\d+,\d+(\.\d*)?(e[-+]?\d+)?", text)
        if joined and (max(gaps) > 1 or re.search(r"^[-−]0,|,0\d", text)):
            raise ValueError(
                f"{key}: the comma in {text} may be part of a number. Write decimal points and no "
                "thousands marks, and put a space after each comma between two numbers"
            )
    for item in node.value:
        _refuse_commas_in_numbers(key, item)


def command_line_settings(words: Iterable[str]) -> dict[str, Any]:
    """The `key=value` words of --config, which Snakemake itself would read 007 in as 7."""
    pairs = (word.split("=", 1) for word in words)
    return {key: _TypedWord(value.strip("'\"")) for key, value in pairs}


def _parsed_word(word: str, key: str) -> Any:
    try:
        return yaml.load(f"{key}: {word}", _TextLoader)[key]
    except yaml.YAMLError as error:
        raise ValueError(f"{key}: cannot read {word}: {getattr(error, 'problem', '')}") from None


def read_settings(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            settings = yaml.load(file, _TextLoader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"cannot read {path}: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path} must hold lines of the form `key: value`")
    return settings


def _number(value: Any, whole: bool, key: str) -> Any:
    """One spelling for each number, so that 1 and 1.0 name the same files."""
    text = str(value).strip().replace("−", "-")
    if whole and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(f"{key}: {text} is ambiguous; write it without a thousands separator")
    if whole and text.isdecimal():
        return int(text)
    try:
        number = float(text) + 0.0
    except ValueError:
        return value
    if not math.isfinite(number):
        raise ValueError(f"{key}: {text} is not a finite number")
    return int(number) if whole and number.is_integer() else number


def _typed_mapping(mapping: Mapping[str, Any], schema: Schema, key: str) -> dict[str, Any]:
    known = schema["properties"]
    within = f"{key}." if key else ""
    for name in mapping.keys() - known.keys():
        close = difflib.get_close_matches(str(name).lower(), known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
        raise ValueError(f"{within}{name}: unknown key; {hint}")
    return {name: typed(value, known[name], within + name) for name, value in mapping.items()}


def _typed_list(values: list[Any], schema: Schema, key: str) -> list[Any]:
    items = [typed(value, schema["items"], key) for value in values]
    if schema.get("uniqueItems"):
        return [item for place, item in enumerate(items) if item not in items[:place]]
    return items


def typed(value: Any, schema: Schema, key: str = "") -> Any:
    """`value` in the type that `schema` asks for, or as it is for the validator to refuse."""
    types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    if isinstance(value, _TypedWord):
        structured = value.startswith(("[", "{")) and "items" in schema
        value = _parsed_word(value, key) if structured else str(value)
    if isinstance(value, Mapping) and "object" in types:
        return _typed_mapping(value, schema, key)
    if isinstance(value, list):
        return _typed_list(value, schema, key) if "items" in schema else value
    text = "" if value is None else str(value).strip()
    if "null" in types and text.lower() in _NULLS:
        return None
    if "boolean" in types:
        return _BOOLEANS.get(text.lower(), value)
    if "integer" in types or "number" in types:
        value = _number(value, "integer" in types, key)
        if not isinstance(value, str):
            return value
    lone_number = "items" in schema and re.fullmatch(r"[-+−]?[\d.]+(e[-+]?\d+)?", text)
    if "string" in types and not isinstance(value, Mapping) and not lone_number:
        return text.lower() if "enum" in schema else text
    if "array" in types:
        return _typed_list([value] if text else [], schema, key)
    return value
