"""Stable behaviour of infinitely wide deep neural networks: figures, tables and studies."""

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/weights.smk"
