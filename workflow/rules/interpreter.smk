# The Python that runs the jobs.

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from snakemake.settings.types import DeploymentMethod

from stablenets.numerics.sources import PACKAGE, PIPELINE

# Snakemake limits BLAS to a job's threads, but not Numba. Scripts ask for their threads by name.
os.environ.update(NUMBA_NUM_THREADS="1")

# Jobs in a conda environment see Snakemake's own site-packages, but not a checkout's core.
with_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
if with_conda and not PIPELINE.is_relative_to(PACKAGE):
    shell.prefix(f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(PACKAGE.parent))}; ")

# Snakemake puts Python's path in shell commands unquoted, so one with spaces gets a plain alias.
if shlex.quote(sys.executable) != sys.executable:
    alias = Path(f".snakemake/python-{crc32(os.fsencode(sys.prefix)):08x}")
    alias.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        alias.symlink_to(sys.prefix)
    sys.executable = str(alias / Path(sys.executable).relative_to(sys.prefix))
