#!/usr/bin/env bash
# Link the core into the new conda environment, so that jobs run the code that Snakemake tracks.
set -euo pipefail
packages=$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
ln -s "$STABLENETS_CORE" "$packages/stablenets"
