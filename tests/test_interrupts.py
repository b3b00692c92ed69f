"""Python can act on Ctrl-C only between compiled calls, so a long job must be many of them."""

import signal

import numpy as np
import pytest

from stablenets import SpectralMeasure, stable

JOBS = {
    "pdf": lambda n: stable.pdf(1, np.linspace(0.5, 2, 100_000 * n + 2)),
    "ppf": lambda n: stable.ppf(0.3, np.linspace(0.5, 2, 20_000 * n + 2)),
    "plane": lambda n: SpectralMeasure(1.5, np.eye(2)).pdf(np.full((200_000 * n + 1, 2), 1e3)),
}


@pytest.mark.parametrize("name", JOBS)
def test_signals_are_handled_throughout_a_long_call(name):
    JOBS[name](0)  # compiles
    handled = []

    def handle(*_):
        handled.append(True)
        if len(handled) == 10:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, handle)
    try:
        # The timer counts CPU time. All the ticks in one compiled call are handled as one.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.03, 0.03)
        with pytest.raises(KeyboardInterrupt):
            JOBS[name](10)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
