"""What every benchmark shares: its clocks, and the row that it reports."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    beside: str
    ours: float  # seconds
    theirs: float  # seconds
    accuracy: str = ""  # measured, "ours; theirs"


def best_time(work, repeats=3, clock=time.process_time):
    """The least time that `work(repeat)` takes, and its last result. CPU time by default."""
    times = []
    for repeat in range(repeats):
        start = clock()
        result = work(repeat)
        times.append(clock() - start)
    return min(times), result
