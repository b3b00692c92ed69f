"""The forward order of a model's tensors, which no checkpoint format records."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from stablenets.checkpoints.folders import natural_key
from stablenets.checkpoints.kinds import name_parts
from stablenets.checkpoints.layouts import (
    CONVOLUTIONS,
    LAYOUTS,
    PREACTIVATED_CONVOLUTIONS,
    UNKNOWN,
)

Layout = tuple[str, ...]
Shapes = Mapping[str, tuple[int, ...]]


def matches(name: str, pattern: str) -> bool:
    """A glob pattern, or the name itself, which may hold brackets."""
    return name == pattern or fnmatchcase(name, pattern)


def check_patterns(
    setting: str, patterns: Sequence[str], names: Sequence[str], what: str = "tensors"
) -> None:
    """A pattern that matches nothing is misspelt."""
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            examples = ", ".join(map(repr, names[:3]))
            raise ValueError(f"{setting}: {pattern!r} matches none of the {what} ({examples}, …)")


@cache
def _place(part: str, layout: Layout) -> tuple[int, tuple[int, ...], int] | None:
    """The step that `part` matches, its numbers, and its turn within the step."""
    for step, expressions in enumerate(layout):
        for turn, expression in enumerate(expressions.replace("#", r"\d+").split()):
            if expression != UNKNOWN and re.fullmatch(expression, part.lower()):
                return step, tuple(natural_key(part)[1::2]), turn
    return None


def _preactivated(shapes: Shapes) -> bool:
    """Whether some block's norm fits the input of its convolution, and not the output."""
    for name, shape in shapes.items():
        found = re.fullmatch(r"(.+\.)(?:bn|norm)(\d+)\.weight", name)
        filters = shapes.get(f"{found[1]}conv{found[2]}.weight", ()) if found else ()
        if len(filters) > 2 and filters[:1] != shape == filters[1:2]:
            return True
    return False


@dataclass(frozen=True)
class _Sorter:
    preactivated: bool
    saved_in_order: bool  # the file lists the modules as the model defines them

    def siblings(self, parts: list[str], top: bool) -> tuple[list[str], str]:
        """The parts of one module in forward order, and what that order rests on."""
        by_name = sorted(parts, key=lambda part: (natural_key(part), part))
        if len({re.sub(r"\d+", "#", part) for part in parts}) == 1:
            return by_name, "names"
        layout = max(LAYOUTS, key=lambda known: sum(bool(_place(part, known)) for part in parts))
        if layout is CONVOLUTIONS and self.preactivated and not top:
            layout = PREACTIVATED_CONVOLUTIONS
        places = {part: _place(part, layout) for part in parts}
        settled = len(set(places.values()) - {None}) == len(parts)
        if self.saved_in_order and not settled:
            return parts, "file"
        elsewhere: Any = (layout.index(UNKNOWN), (), 0)
        ordered = sorted(by_name, key=lambda part: places[part] or elsewhere)
        return ordered, "names" if settled else "guess"

    def walk(self, names: list[str], depth: int, basis: str) -> Iterator[tuple[str, str]]:
        modules: dict[str, list[str]] = {}
        for name in names:
            parts = name_parts(name)
            if len(parts) == depth:
                yield name, basis
            else:
                modules.setdefault(parts[depth], []).append(name)
        if modules:
            ordered, found = self.siblings(list(modules), top=depth == 0)
            for part in ordered:
                yield from self.walk(modules[part], depth + 1, found if basis == "names" else basis)


def forward_order(shapes: Shapes, patterns: Sequence[str] = ()) -> dict[str, str]:
    """The names in forward order, each with what its place rests on.

    That is "pattern" (the user's), "names" (known layouts), "file" (the order of saving, where
    the names are unknown) or "guess". Tensors that match no pattern follow those that do.
    """
    names = list(shapes)
    sorter = _Sorter(_preactivated(shapes), saved_in_order=names != sorted(names))
    inferred = dict(sorter.walk(names, 0, "names"))
    placed = {name: "pattern" for rule in patterns for name in inferred if matches(name, rule)}
    return placed | {name: basis for name, basis in inferred.items() if name not in placed}
