"""A job's log file."""

import logging
import sys
from types import TracebackType

from stablenets.runs.files import StrPath


def log_to(path: StrPath) -> None:
    """Send messages, warnings and any traceback to `path`. The terminal gets an error's cause."""
    logging.basicConfig(filename=path, filemode="w", format="%(asctime)s %(message)s", force=True)
    logging.getLogger("stablenets").setLevel(logging.INFO)
    logging.captureWarnings(True)
    logging.getLogger("stablenets").info("started")

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        logging.error("failed", exc_info=(kind, error, trace))
        print(f"{kind.__name__}: {error}", file=sys.stderr)

    sys.excepthook = report
