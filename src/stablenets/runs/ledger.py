"""What an output folder knows about its own files: `run.json`, and a receipt for each file."""

import shutil
from itertools import count
from pathlib import Path
from typing import Any

from stablenets.runs.storage import StrPath, read_json, write_json

FORMAT = 2

Receipt = dict[str, Any]


def read_record(folder: StrPath) -> dict[str, Any]:
    """A folder's `run.json` in today's format, or {} if there is none."""
    path = Path(folder, "run.json")
    if not path.exists():
        return {}
    try:
        record = read_json(path)
        if record["format"] == 1:
            # That format has no receipts. All that is known of its files is the record itself.
            record = record | {"format": FORMAT, "files": {}, "format_1": record}
        ours = record["format"] >= FORMAT and {"config", "models", "files"} <= record.keys()
    except (OSError, ValueError, TypeError, KeyError):
        ours = False
    if not ours:
        raise ValueError(f"{path} is not the record of a stablenets run, and is left alone")
    if record["format"] > FORMAT:
        raise ValueError(f"{path} was written by a later release of stablenets")
    return record


class Ledger:
    """A receipt says what made a file. It is written before the file, and completed after it."""

    def __init__(self, outdir: StrPath) -> None:
        self.outdir = Path(outdir)
        self.record = read_record(outdir)
        self.is_new = not self.record and not (self.outdir / "provenance").exists()

    def name(self, path: StrPath) -> str:
        return Path(path).relative_to(self.outdir).as_posix()

    def receipt(self, path: StrPath) -> Receipt:
        """Empty if the pipeline never made this file. `run.json` repeats those of the results."""
        try:
            return read_json(self._receipt_path(path))
        except (OSError, ValueError):
            return self.record.get("files", {}).get(self.name(path), {})

    def may_have_made(self, path: StrPath) -> bool:
        """Whether a file without a receipt may be ours, since `run.json` would not list it."""
        unlisted = self.name(path).startswith(("data/", "models/"))
        return "format_1" in self.record or (bool(self.record) and unlisted)

    def write(self, path: StrPath, receipt: Receipt) -> None:
        write_json(self._receipt_path(path), receipt)

    def set_aside(self, paths: list[str]) -> Path:
        """Move files into a new folder under `kept/`, beside a copy of the record."""
        folders = (self.outdir / "kept" / str(number) for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        folder.mkdir(parents=True)
        if self.record:
            shutil.copyfile(self.outdir / "run.json", folder / "run.json")
        for path in paths:
            (folder / self.name(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, folder / self.name(path))
        return folder

    def _receipt_path(self, path: StrPath) -> Path:
        return self.outdir / "provenance" / f"{self.name(path)}.json"
