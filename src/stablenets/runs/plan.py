"""Which files of an output folder are what the settings ask for.

A file's *origin* is a digest of its job's code and params and of its inputs' origins. The file is
current if its receipt shows the origin that the settings give now, and the checksum that the file
has now. No date, and nothing outside the output folder, has a say.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from stablenets.numerics.sources import PIPELINE, imported_sources
from stablenets.runs.checksums import Checksums
from stablenets.runs.job import Job, UserFile, digest, flattened
from stablenets.runs.ledger import Ledger
from stablenets.runs.steps import Step, Wildcards, evaluated

_version = cache(version)
_NUMERICAL = ("numpy", "scipy", "numba")  # the libraries that decide the bytes of any file
_GRAPHICAL = ("matplotlib", "seaborn")  # and of a figure


class State(Enum):
    MISSING = auto()
    CURRENT = auto()
    OUTDATED = auto()  # as the pipeline made it, but from something else
    ALTERED = auto()  # edited or swapped since, or of format 1, so it may be the only copy
    FOREIGN = auto()  # the pipeline never made a file of this name here


class Plan:
    def __init__(
        self,
        settings: Mapping[str, Any],
        steps: Iterable[Step],
        sources: Mapping[str, str | None] | None = None,
    ) -> None:
        """`sources` are the checksums of code and users' files, if they are already fixed."""
        self.settings, self.steps = settings, {step.name: step for step in steps}
        self.sources = dict(sources or {})
        self.ledger, self.checksums = Ledger(settings["outdir"]), Checksums()
        self._online = True
        self._code = cache(self._code_of)
        self._jobs: dict[tuple[Any, ...], Job] = {}
        self._origins: dict[str, str | None] = {}

    def renewed(self) -> "Plan":
        """The same plan for the output folder as it is now. It asks nothing of the network."""
        plan = Plan(self.settings, self.steps.values(), self.sources)
        plan.checksums, plan._online = self.checksums, False
        return plan

    def job(self, rule: str, wildcards: Wildcards) -> Job:
        key = (rule, *sorted(wildcards.items()))
        if key not in self._jobs:
            self._jobs[key] = self._new_job(self.steps[rule], dict(key[1:]))  # type: ignore[arg-type]
        return self._jobs[key]

    def maker(self, path: str) -> Job:
        name = self.ledger.name(path)
        for step in self.steps.values():
            if (wildcards := step.wildcards_of(name)) is not None:
                return self.job(step.name, wildcards)
        raise ValueError(f"no rule makes {path}")

    def is_as_made(self, path: str) -> bool:
        sha256 = self.checksums.of(path)
        return sha256 is not None and sha256 == self.ledger.receipt(path).get("sha256")

    def state(self, path: str) -> State:
        if not Path(path).exists():
            return State.MISSING
        receipt = self.ledger.receipt(path)
        if not receipt:
            return State.ALTERED if self.ledger.may_have_made(path) else State.FOREIGN
        if not self.is_as_made(path):
            return State.ALTERED
        origin = self._origin(self.maker(path))
        return State.CURRENT if origin and receipt["origin"] == origin else State.OUTDATED

    def _origin(self, job: Job) -> str | None:
        if job.log not in self._origins:
            self._origins[job.log] = None if self._retried(job) else job.origin(self._identity)
        return self._origins[job.log]

    def _retried(self, job: Job) -> bool:
        refetch = self.steps[job.rule].refetch if self._online else None
        return (
            refetch is not None and all(map(self.is_as_made, job.kinds)) and refetch(job.wildcards)
        )

    def _identity(self, path: str) -> str | None:
        job = self.maker(path)
        known = job.fetches and self.state(path) is State.CURRENT
        return job.identity(path, self._origin(job), self.checksums.of(path) if known else None)

    def _new_job(self, step: Step, wildcards: Wildcards) -> Job:
        def located(paths: Mapping[str, Any]) -> dict[str, Any]:
            return {name: locate(evaluated(value, wildcards)) for name, value in paths.items()}

        def locate(value: Any) -> Any:
            if isinstance(value, str):
                return str(self.ledger.outdir / value.format(**wildcards))
            return [locate(one) for one in value]

        script = PIPELINE / "scripts" / f"{step.script or step.name}.py"
        code, sources = self._code(script)
        sources = dict(sources)
        params = {name: evaluated(value, wildcards) for name, value in step.params.items()}
        described = self._described(params, sources)
        kept = flattened({n: p for n, p in step.output.items() if n not in step.temporary})
        draws = any(path.startswith("figures/") for path in kept)
        libraries = [_version(name) for name in _NUMERICAL + _GRAPHICAL * draws]
        whole = {name: value for name, value in wildcards.items() if name not in step.pieces}
        inputs = located(step.input)
        return Job(
            rule=step.name,
            wildcards=wildcards,
            params=params,
            input=inputs | located(step.after),
            output=located(step.output),
            threads=1,
            script=script,
            outdir=self.ledger.outdir,
            log=locate(step.log),
            recipe=digest([step.name, code, libraries, whole, described]),
            settings={key: value for key, value in described.items() if key in self.settings},
            code=code,
            sources=sources,
            ingredients=[flattened({name: paths}) for name, paths in inputs.items()],
            kinds={locate(pattern): pattern for pattern in kept},
            fetches=step.refetch is not None,
        )

    def _code_of(self, script: Path) -> tuple[str, dict[str, str | None]]:
        sources = {
            str(file): self._source(str(file)) for file in (script, *imported_sources(script))
        }
        return digest(sorted(map(str, sources.values()))), sources

    def _source(self, path: str) -> str | None:
        """The checksum as this run first saw it."""
        if path not in self.sources:
            self.sources[path] = self.checksums.of(path)
        return self.sources[path]

    def _described(self, value: Any, sources: dict[str, str | None]) -> Any:
        """`value` with a name and a checksum for each user's file, which also goes in `sources`."""
        if isinstance(value, UserFile):
            self._refuse_own_output(value.path)
            sources[value.path] = self._source(value.path)
            return {"file": Path(value).name, "sha256": sources[value.path]}
        if isinstance(value, Mapping):
            return {key: self._described(item, sources) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._described(item, sources) for item in value]
        return value

    def _refuse_own_output(self, path: str) -> None:
        file, outdir = Path(path).resolve(), self.ledger.outdir.resolve()
        name = file.relative_to(outdir).as_posix() if file.is_relative_to(outdir) else ""
        if any(step.wildcards_of(name) is not None for step in self.steps.values()):
            raise ValueError(f"{path} is an input, but a run would replace it. Copy it elsewhere")
