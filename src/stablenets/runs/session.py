"""One run from its start to its end: what Snakemake asks for, and what it is told."""

import atexit
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from stablenets.runs.estimate import forecast, objection
from stablenets.runs.job import Job, flattened
from stablenets.runs.plan import Plan, State
from stablenets.runs.record import write_record
from stablenets.runs.steps import Cost, evaluated
from stablenets.runs.submission import Submission


class Session:
    """A ValueError from any method stops the run before its first job."""

    def __init__(self, plan: Plan, named: set[str], references: list[Path], deleting: bool) -> None:
        """`named` are the files of the named targets. Nothing is ever written in `references`.

        `deleting` is for --delete-all-output.
        """
        self.plan, self._named, self._references, self._deleting = plan, named, references, deleting
        atexit.register(plan.checksums.save)
        self.submission = Submission(plan.settings)
        self._jobs: dict[str, Job] = {}  # all behind the targets, by their logs
        self._due_above: dict[str, bool] = {}
        self._triggered: set[str] = set()
        self._states: dict[str, State] = {}  # of their outputs, before the run

    def consider(self, job: Job) -> list[str]:
        """The further inputs of a job behind the targets: the trigger, if it must run."""
        self._jobs[job.log] = job
        if self.plan.ledger.is_new and Path(job.log).exists():
            raise ValueError(_not_ours(job.log))
        for path in job.kinds:
            if any(Path(path).resolve().is_relative_to(one.resolve()) for one in self._references):
                raise ValueError(f"outdir: {path} lies in a reference, which no run may change")
            self._states[path] = state = self.plan.state(path)
            if state is State.FOREIGN or (state is State.ALTERED and self._deleting):
                raise ValueError(_not_ours(path))
        # Snakemake finds what is missing itself, except below a job that runs for another reason.
        if self._is_due(job) or (self._among(job, State.MISSING) and self._is_due_above(job)):
            self._triggered.add(job.log)
        return [str(self.submission.trigger)] * (job.log in self._triggered)

    def require_current(self, path: str) -> None:
        """For the report, which labels each file with the present settings."""
        if self.plan.state(path) is not State.CURRENT:
            raise ValueError(
                f"{path} was not made with these settings, so the report would mislabel it. "
                "Run the pipeline first, and then ask for the report with the same config"
            )

    def announce(self) -> None:
        """Say what a long run needs, and refuse one that is too long."""
        costs = [self._cost(job) for job in self._pending()]
        if sentence := forecast(costs):
            print(sentence, file=sys.stderr)
        if reason := objection(costs, self.plan.settings["max_cpu_hours"], self.plan.ledger.outdir):
            raise ValueError(reason)

    def start(self) -> None:
        self.announce()
        if altered := [path for path, state in self._states.items() if state is State.ALTERED]:
            folder = self.plan.ledger.set_aside(altered)
            print(
                f"Files that were edited, or made by release 0.1, are kept in {folder}: "
                f"{len(altered)} in all.",
                file=sys.stderr,
            )
        self.submission.write(self.plan.sources)
        write_record(self.plan, finished=False)

    def finish(self, succeeded: bool) -> None:
        """Describe the folder as it is now, and say what is new."""
        record, outdir = write_record(self.plan, succeeded), self.plan.ledger.outdir
        if not succeeded:
            return
        made = [
            Path(name)
            for name in record["files"]
            if self._states.get(str(outdir / name), State.CURRENT) is not State.CURRENT
        ]
        lines = [f"Results are in {outdir.resolve()}"]
        for folder in "figures", "tables":
            if names := sorted({path.stem for path in made if path.parts[0] == folder}):
                lines.append(f"  new {folder}/: {', '.join(names)}")
        if count := sum(path.parts[0] == "samples" for path in made):
            lines.append(f"  new samples/: {count} files")
        if count := sum(not entry["current"] for entry in record["files"].values()):
            lines.append(f"  {count} other files there were not made with these settings")
        lines.append("  run.json records what made each file")
        missing = (model for model in record["models"] if model["missing"])
        lines += [f"Missing model {model['name']}: {model['missing']}" for model in missing]
        print(*lines, sep="\n", file=sys.stderr)

    def _among(self, job: Job, *states: State) -> list[str]:
        return [path for path in job.kinds if self._states[path] in states]

    def _is_due(self, job: Job) -> bool:
        """A job without outputs, such as `verify`, always is."""
        states = {path: self.plan.state(path) for path in job.kinds}
        return not states or any(
            state in (State.OUTDATED, State.ALTERED)
            or (state is State.MISSING and path in self._named)
            for path, state in states.items()
        )

    def _is_due_above(self, job: Job) -> bool:
        if job.log not in self._due_above:
            makers = map(self.plan.maker, flattened(job.input))
            due = any(self._is_due(one) or self._is_due_above(one) for one in makers)
            self._due_above[job.log] = due
        return self._due_above[job.log]

    def _cost(self, job: Job) -> Cost:
        return evaluated(self.plan.steps[job.rule].cost, job.wildcards)

    def _pending(self) -> list[Job]:
        """The jobs that will run. A missing file is left so, if all made from it is current."""
        users = defaultdict(list)
        for job in self._jobs.values():
            for path in flattened(job.input):
                users[path].append(job.log)

        @cache
        def runs(log: str) -> bool:
            job = self._jobs[log]
            needing = [user for path in job.kinds for user in users[path]]
            wanted = not needing or any(map(runs, needing))
            return log in self._triggered or (wanted and bool(self._among(job, State.MISSING)))

        return [job for log, job in self._jobs.items() if runs(log)]


def _not_ours(path: str) -> str:
    return f"{path} is not as stablenets made it, and is left alone. Move it, or change outdir"
