# Stable behaviour of infinitely wide deep neural networks: figures, tables and studies.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/figure1.smk"
include: "workflow/rules/weights.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/prediction.smk"
include: "workflow/rules/verify.smk"


rule all:
    """The paper's three figures, with their tables."""
    default_target: True
    input:
        FIGURE1_FILES,
        FIGURE2_FILES,
        FIGURE3_FILES,


rule figure1:
    """The networks against their limits, as contours and as distances."""
    input:
        FIGURE1_FILES,


rule figure2:
    """The fitted α of every model, as histograms and against depth."""
    input:
        FIGURE2_FILES,


rule figure3:
    """How well the stable law fits one model's layers, and how well the fit works."""
    input:
        FIGURE3_FILES,


rule predict:
    """Predictions for a table, cross-validated beside the Gaussian limit."""
    input:
        PREDICT_FILES,


rule studies:
    """All the studies. Each is also a target of its own, such as study_width."""
    input:
        list(STUDY_FILES.values()),


for study, files in STUDY_FILES.items():

    rule:
        name:
            f"study_{study}"
        input:
            files,


include: "workflow/rules/launch.smk"
include: "workflow/rules/jobs.smk"
