"""The `stablenets` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from stablenets.commands import fit, init, run


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="stablenets", description="Neural networks with stable weights, and their limits."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help=run.__doc__)
    commands.add_parser("init", help=init.__doc__, description=init.__doc__)
    fit.add_arguments(commands.add_parser("fit", help=fit.__doc__, description=fit.__doc__))
    try:
        if words[:1] == ["run"]:  # every later word is Snakemake's
            run.run(words[1:])
        arguments = parser.parse_args(words)
        if arguments.command == "init":
            init.run()
        else:
            fit.run(arguments)
    except BrokenPipeError:  # as under `| head`
        os._exit(0)
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"stablenets {words[0]}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
