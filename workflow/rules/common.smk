# The checked settings, and the helpers that all rules share.

import sys
from pathlib import Path

from stablenets.runs.config import ConfigError, resolve_config
from stablenets.runs.text import inert
from stablenets.numerics.sources import imported_sources

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs/environment.yaml")
MAKES = "{rule} makes {output[0]}"  # shown in place of a job's long list of source files

# A config.yaml in the working folder overrides the defaults; --configfile and --config follow.
config_files = [*Path().glob("config.yaml"), *workflow.overwrite_configfiles]
try:
    settings = resolve_config(ROOT, config_files, workflow.config_settings.config)
except ConfigError as error:
    sys.exit(f"Config error: {error}")

OUT = settings["outdir"]


wildcard_constraints:
    alpha=r"[0-9.]+",
    start=r"[0-9]+",
    stop=r"[0-9]+",


def settings_of(*keys):
    return {key: settings[key] for key in keys}


def chosen(*keys):
    """Settings for `params:`, the only way by which a setting reaches a script.

    They are functions so that Snakemake takes no braces in a user's text for wildcards.
    """
    return {key: lambda wildcards, key=key: inert(settings[key]) for key in keys}


def code_of(script):
    """A script and the core files that it imports. As inputs, they rerun a rule when edited."""
    file = ROOT / "scripts" / f"{script}.py"
    here = Path.cwd()  # relative paths let a checkout move without rerunning
    return [
        str(path.relative_to(here) if path.is_relative_to(here) else path)
        for path in (file, *imported_sources(file))
    ]


def captioned(path, caption, category):
    """An output that the report shows, with the caption workflow/report/<caption>.rst."""
    return report(
        f"{OUT}/{path}", caption=str(ROOT / f"workflow/report/{caption}.rst"), category=category
    )


def result_paths(figures, tables):
    """The files that a named target asks for."""
    pictures = [f"{OUT}/figures/{name}.{kind}" for name in figures for kind in ("pdf", "png")]
    return pictures + [f"{OUT}/tables/{name}.csv" for name in tables]


def figure_files(name, category):
    return [captioned(f"figures/{name}.png", name, category), f"{OUT}/figures/{name}.pdf"]


def table_file(name, category):
    return captioned(f"tables/{name}.csv", f"{name}_table", category)
