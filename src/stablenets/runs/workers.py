"""Processes that run one job after another, since starting Python and Numba outlasts most jobs."""

import atexit
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from stablenets.runs.execution import execute
from stablenets.runs.job import Job

_idle: list[Connection] = []


def execute_in_worker(job: Job) -> str | None:
    """`execute` in an idle worker, or in a new one. Several threads may call this at once."""
    try:
        connection = _idle.pop()
    except IndexError:
        connection = _start_worker()
    try:
        connection.send(job)
        failure = connection.recv()
    except (EOFError, ConnectionError):
        return job.failure("its process was interrupted, or killed for want of memory")
    _idle.append(connection)
    return failure


def _start_worker() -> Connection:
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        atexit.register(subprocess.Popen(command, pass_fds=[theirs.fileno()]).wait)
    atexit.register(ours.close)  # this runs first, and ends the worker
    return ours


if __name__ == "__main__":
    with (
        Connection(int(sys.argv[1])) as run,
        suppress(EOFError, ConnectionError, KeyboardInterrupt),
    ):
        while True:
            run.send(execute(run.recv()))
