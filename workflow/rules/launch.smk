# The plan of this run, the jobs' environment, and what jobs.smk makes its rules from.

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from zlib import crc32

from stablenets.numerics.sources import PACKAGE, PIPELINE
from stablenets.runs.console import DryRun, Progress, report_failure
from stablenets.runs.job import flattened
from stablenets.runs.plan import Plan
from stablenets.runs.session import Session
from stablenets.runs.steps import WILDCARDS
from stablenets.runs.submission import VARIABLE
from stablenets.runs.workers import execute_in_worker

with refusing():
    plan, session = Plan(settings, STEPS, sources), None
    if workflow.is_main_process:
        deleting = any(word.startswith("--delete-a") for word in sys.argv)
        session = Session(plan, NAMED_FILES, [ROOT / "results/reference", REFERENCE], deleting)


envvars:
    VARIABLE,


# Scripts ask for their threads by name, and import nothing from the working folder.
os.environ.update(NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONSAFEPATH="1")

# Jobs in a conda environment see Snakemake's own site-packages, but not a checkout's core.
DEPLOYED = bool(workflow.deployment_settings.deployment_method)
if DEPLOYED and not PIPELINE.is_relative_to(PACKAGE):
    shell.prefix(f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(PACKAGE.parent))}; ")

# Snakemake puts Python's path in shell commands unquoted, so one with spaces gets a plain alias.
if shlex.quote(sys.executable) != sys.executable:
    alias = Path(f".snakemake/python-{crc32(os.fsencode(sys.prefix)):08x}")
    with suppress(FileExistsError):
        alias.symlink_to(sys.prefix)
    sys.executable = str(alias / Path(sys.executable).relative_to(sys.prefix))


@refusing()
def job_of(step, wildcards):
    return plan.job(step.name, dict(wildcards.items()))


@refusing()
def inputs_of(step, wildcards):
    job = job_of(step, wildcards)
    return [*map(ancient, flattened(job.input)), *(session.consider(job) if session else ())]


def outputs_of(step):
    temporary = flattened({name: step.output[name] for name in step.temporary})
    return [
        temp(str(OUT / path)) if path in temporary else captioned(step, path)
        for path in flattened(step.output)
    ]


def captioned(step, path):
    """The report shows the tables and figures that have a caption in workflow/report/."""
    file, kind = OUT / path, "png" if "png" in settings["figure_formats"] else "pdf"
    name = {".csv": f"{file.stem}_table", f".{kind}": file.stem, ".svg": file.stem}.get(file.suffix)
    caption = ROOT / f"workflow/report/{name}.rst"

    @refusing()
    def heading(wildcards):  # called only for the report
        session.require_current(str(file))
        return step.category

    shown = step.category and caption.exists()
    return report(str(file), caption=str(caption), category=heading) if shown else str(file)
