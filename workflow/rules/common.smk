"""The checked settings, and the helpers that all rules share."""

import sys
from pathlib import Path

from stablenets.runs.config import ConfigError, resolve_config
from stablenets.sources import imported_sources

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs/environment.yaml")

try:
    settings = resolve_config(ROOT, workflow.overwrite_configfiles, workflow.config_settings.config)
except ConfigError as error:
    sys.exit(f"Config error: {error}")

OUT = settings["outdir"]


def chosen(*keys):
    """Settings for `params:`, the only way by which a setting reaches a script."""
    return {key: settings[key] for key in keys}


def code_of(script):
    """A script and the core files that it imports. As inputs, they rerun a rule when edited."""
    file = ROOT / "scripts" / f"{script}.py"
    return [str(path) for path in (file, *imported_sources(file))]


def captioned(path, caption, category):
    """An output that the report shows, with the caption workflow/report/<caption>.rst."""
    return report(
        f"{OUT}/{path}", caption=str(ROOT / f"workflow/report/{caption}.rst"), category=category
    )


def figure_files(name, category):
    return [captioned(f"figures/{name}.png", name, category), f"{OUT}/figures/{name}.pdf"]


def table_file(name, category):
    return captioned(f"tables/{name}.csv", f"{name}_table", category)
