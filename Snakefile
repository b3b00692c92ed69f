# Stable behaviour of infinitely wide deep neural networks: figures, tables and studies.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/interpreter.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/networks.smk"
include: "workflow/rules/sampling.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/fetching.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/weights.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/verification.smk"
include: "workflow/rules/closing.smk"


rule all:
    """The paper's three figures, with their tables."""
    default_target: True
    input:
        rules.figure1.input,
        rules.figure2.input,
        rules.figure3.input,
