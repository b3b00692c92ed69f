# The checked settings, and what the other rule files declare their steps with.

import sys
from contextlib import contextmanager
from pathlib import Path

from stablenets.runs.config import resolve_config
from stablenets.runs.config_text import command_line_settings
from stablenets.runs.steps import Cost, Step
from stablenets.runs.submission import submitted

ROOT = Path(workflow.basedir)


@contextmanager
def refusing():
    """Stop the run with the message of a ValueError or an OSError, and no traceback."""
    try:
        yield
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot run: {error}")


with refusing():
    if workflow.is_main_process:
        # A config.yaml in the working folder overrides the defaults; --configfile and --config follow.
        files = [*Path().glob("config.yaml"), *workflow.overwrite_configfiles]
        typed = command_line_settings(workflow.config_settings.config_args or ())
        settings = resolve_config(ROOT, files, {**workflow.config_settings.config, **typed})
        sources = {}
    else:
        settings, sources = submitted()

OUT = Path(settings["outdir"])
STEPS = []
NAMED_FILES = set()


def step(name, **parts):
    """Declare a rule that runs a script. The parts are those of runs.steps.Step."""
    STEPS.append(Step(name, **parts))


def chosen(*keys):
    """Settings for `params`, the only way by which a setting reaches a script."""
    return {key: settings[key] for key in keys}


def figure_files(name):
    return [f"figures/{name}.{kind}" for kind in settings["figure_formats"]]


def drawing_step(name, figures, params={}, **parts):
    """A step whose outputs are these figures, in the user's style."""
    style = chosen("figure_width", "figure_font", "figure_formats")
    output = {figure: figure_files(figure) for figure in figures}
    step(name, output=output, params=params | style, **{"runtime": 10, **parts})


def results(figures=(), tables=(), others=()):
    """The files that a named target asks for."""
    paths = [path for name in figures for path in figure_files(name)]
    files = [str(OUT / path) for path in (*paths, *(f"tables/{t}.csv" for t in tables), *others)]
    NAMED_FILES.update(files)
    return files


def alpha_of(wildcards):
    return float(wildcards["alpha"])
