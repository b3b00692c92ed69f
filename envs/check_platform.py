"""Stop at once where the pinned libraries cannot be installed. Old Pythons must parse this file."""

import platform
import sys

PYTHONS = ("3.11", "3.12", "3.13")
PLATFORMS = ("Linux x86_64", "Linux aarch64", "Darwin arm64")

version = ".".join(platform.python_version_tuple()[:2])
here = platform.system() + " " + platform.machine()
if version not in PYTHONS:
    advice = ". Name one, as in `make PYTHON=python3.12`."
    sys.exit("stablenets needs Python 3.11 to 3.13, not " + version + advice)
if here not in PLATFORMS:
    supported = "Linux (x86-64 or ARM64, also in WSL) and on macOS with Apple silicon"
    sys.exit("stablenets runs on " + supported + ", not on " + here + ".")
