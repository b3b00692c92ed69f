# Stable behaviour of infinitely wide deep neural networks: figures, tables and studies.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/settings.smk"
include: "workflow/rules/figure1.smk"
include: "workflow/rules/weights.smk"
include: "workflow/rules/studies.smk"


rule all:
    """The paper's three figures, with their tables."""
    default_target: True
    input:
        rules.figure1.input,
        rules.figure2.input,
        rules.figure3.input,


include: "workflow/rules/verify.smk"
include: "workflow/rules/jobs.smk"
