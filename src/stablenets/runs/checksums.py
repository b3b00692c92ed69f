"""The SHA-256 of files, remembered so that large ones are read once."""

import time
from contextlib import suppress
from pathlib import Path

from stablenets.checkpoints.folders import checksum
from stablenets.runs.storage import StrPath, read_json, write_json

CACHE = Path(".snakemake/stablenets/checksums.json")  # losing it costs only time
_SETTLED_NS = 2 * 10**9  # a younger file could change again within one tick of its clock


class Checksums:
    """A file is known again by its inode and its status-change time, which no program can set."""

    def __init__(self) -> None:
        self._known: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            self._known = read_json(CACHE)

    def of(self, path: StrPath) -> str | None:
        """None if there is no such file."""
        file = Path(path)
        if not file.is_file():
            return None
        status = file.stat()
        stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        known_stamp, digest = self._known.get(str(file), ("", ""))
        if stamp != known_stamp:
            settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
            digest = checksum(file)
            self._known[str(file)] = [stamp if settled else "", digest]
        return digest

    def save(self) -> None:
        with suppress(OSError):
            write_json(CACHE, self._known)
