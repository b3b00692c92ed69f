"""A job: all that a script is told."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any


class UserFile(str):
    """A setting that names a user's file. What is made from it depends on the file's content."""

    @property
    def path(self) -> str:
        return str(self)


def digest(content: Any) -> str:
    """It depends on the order of lists and of keys."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@dataclass(frozen=True, repr=False)
class Job:
    rule: str
    wildcards: dict[str, str]
    params: dict[str, Any]  # settings, and what the rule derives from them
    input: dict[str, Any]  # a path or a list of paths, by name
    output: dict[str, Any]
    threads: int

    # The rest is for running the job and recording it.
    script: Path
    outdir: Path
    log: str
    recipe: str  # a digest of the code, the libraries, the params and the users' files
    settings: dict[str, Any]  # the params that are config keys, with checksums for files
    code: str  # a digest of the script and the core files that it imports
    sources: dict[str, str | None]  # the checksum of each of those, and of each user's file
    ingredients: list[list[str]]  # the inputs on which the outputs depend
    kinds: dict[str, str]  # for each output that is kept, its pattern
    fetches: bool  # the outputs depend on the outside world, so only their content identifies them

    def origin(self, identity_of: Callable[[str], str | None]) -> str | None:
        """A digest of all that decides the outputs, or None if an input is not identified."""
        groups = [[identity_of(path) for path in paths] for paths in self.ingredients]
        if any(None in group for group in groups):
            return None
        # The pieces of one result have one identity, so their number does not count.
        return digest([self.recipe, [[key for key, _ in groupby(group)] for group in groups]])

    def identity(self, path: str, origin: str | None, sha256: str | None) -> str | None:
        """What stands for this output in the origins of the files that are made from it."""
        return sha256 if self.fetches else origin and digest([origin, self.kinds[path]])

    def failure(self, cause: str) -> str:
        keys = f"\n  It uses {', '.join(self.settings)}." if self.settings else ""
        return f"Error in {self.rule}: {cause}{keys}\n  Its log is {self.log}"

    def __repr__(self) -> str:
        """The report pastes this into a script, which a user's `</script>` would end."""
        return json.dumps(self.settings, ensure_ascii=False).replace("<", r"\u003c")


def flattened(paths: Mapping[str, Any]) -> list[str]:
    return [
        one for value in paths.values() for one in ([value] if isinstance(value, str) else value)
    ]
