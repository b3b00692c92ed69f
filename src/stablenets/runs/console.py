"""A quiet terminal: a line for each finished rule in place of Snakemake's account of every job."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Callable

_HIDDEN_EVENTS = (
    *("workflow_started", "run_info", "resources_info"),
    *("job_info", "job_started", "job_finished", "progress"),
)
_HIDDEN_LINES = (
    *("Assuming unrestricted", "Building DAG", "Conda environments: ignored", "Select jobs"),
    *(
        "Removing temporary",
        "Removing output files",
        "Touching output",
        "Using shell",
        "host:",
        "Shutting down",
    ),
    *("Exiting because a job", "At least one job did not", "WorkflowError:\nAt least one job"),
)
_PATIENCE = 60  # seconds, after which a finished job is worth a line of its own


class JobError(RuntimeError):
    """A job failed, and has said why."""


class Progress(logging.Filter):
    """For the terminal's handler. Snakemake's own log file still gets everything."""

    def __init__(self) -> None:
        super().__init__()
        self._planned: dict[str, int] = {}
        self._rules: dict[int, str] = {}
        self._done: Counter[str] = Counter()
        self._last_line = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        fields, message = vars(record), str(record.msg)
        event = fields.get("event")
        if event == "run_info":
            self._planned = fields["stats"]
        elif event == "job_info":
            self._rules[fields["jobid"]] = fields["rule_name"]
        elif event == "job_finished":
            self._finished(self._rules[fields["job_id"]])
        elif event == "job_error" and not fields["rule_msg"]:  # a cluster adds a message of its own
            return False
        repeated = event == "error" and JobError.__name__ in message
        return not (event in _HIDDEN_EVENTS or message.startswith(_HIDDEN_LINES) or repeated)

    def _finished(self, rule: str) -> None:
        self._done[rule] += 1
        done, planned = self._done[rule], self._planned[rule]
        if rule == "out_of_date":
            return
        if done == planned or time.monotonic() - self._last_line > _PATIENCE:
            self._last_line = time.monotonic()
            jobs = f": {done} of {planned} jobs" if planned > 1 else ""
            print(f"[{self._done.total()}/{self._planned['total']}] {rule}{jobs}", file=sys.stderr)


class DryRun(logging.Filter):
    """It hides nothing, and calls `announce` once the jobs are known."""

    def __init__(self, announce: Callable[[], None]) -> None:
        super().__init__()
        self._announcements = [announce]

    def filter(self, record: logging.LogRecord) -> bool:
        if vars(record).get("event") == "run_info" and self._announcements:
            self._announcements.pop()()
        return True


def report_failure(failure: str | None) -> None:
    if failure:
        print(failure, file=sys.stderr)
        raise JobError
