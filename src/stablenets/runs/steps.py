"""A step: a rule as the rule files declare it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from stablenets.runs.job import flattened

WILDCARDS = {"alpha": r"[0-9.]+", "start": r"[0-9]+", "stop": r"[0-9]+"}

Wildcards = dict[str, str]


class Cost(NamedTuple):
    """Roughly what one job takes, and the config keys that decide it."""

    seconds: float = 1.0  # of one core
    disk: float = 0.0  # bytes
    keys: str = ""


@dataclass(frozen=True)
class Step:
    """Paths are relative to `outdir`, and may hold wildcards such as {alpha}.

    Any value in `input`, `after` and `params`, and `cost`, may be a function of the wildcards. It
    is called only for the jobs that a run's targets need, and its ValueError stops that run.
    """

    name: str
    output: Mapping[str, Any]  # a path or a list of paths, by name
    input: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)  # all that the script may depend on
    after: Mapping[str, Any] = field(default_factory=dict)  # inputs that change no output
    script: str = ""  # in scripts/, without .py; by default the step's name
    cost: Cost | Callable[[Wildcards], Cost] = field(default_factory=Cost)
    pieces: Sequence[str] = ()  # wildcards that only say which piece of one result a job makes
    temporary: Sequence[str] = ()  # outputs that are deleted after use
    # For a step that depends on the outside world: whether to try a finished job again.
    refetch: Callable[[Wildcards], bool] | None = None
    category: str = ""  # the heading under which the report shows its figures and tables
    local: bool = False  # never sent to a cluster
    threads: int = 1
    mem_mb: int = 1000
    runtime: int = 60  # minutes

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        def group(match: re.Match[str]) -> str:
            return f"(?P<{match[1]}>{WILDCARDS.get(match[1], '[^/]+')})"

        escaped = map(re.escape, flattened(self.output))
        return [re.compile(re.sub(r"\\{(\w+)\\}", group, pattern)) for pattern in escaped]

    @cached_property
    def log(self) -> str:
        names = sorted(set(re.findall(r"{(\w+)}", "".join(flattened(self.output)))))
        label = ",".join(f"{name}={{{name}}}" for name in names)
        return f"logs/{self.name}/{label}.log" if label else f"logs/{self.name}.log"

    def wildcards_of(self, path: str) -> Wildcards | None:
        """Those of the job that makes `path`, or None if this step does not make it."""
        matches = (pattern.fullmatch(path) for pattern in self._patterns)
        return next((match.groupdict() for match in matches if match), None)


def evaluated(value: Any, wildcards: Wildcards) -> Any:
    return value(wildcards) if callable(value) else value
