# The comparison of a run with a reference run.

import yaml

TOLERANCES = yaml.safe_load((ROOT / "workflow/tolerances.yaml").read_bytes())


rule verify:
    """Compare the tables with the reference's, and fail if they differ. It runs every time."""
    input:
        MODEL_CHECKS,
        tables=[f"{OUT}/tables/{name}.csv" for name in TOLERANCES],
        models=MODEL_RECORDS,
    log:
        f"{OUT}/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        settings=settings_of(*(key for table in TOLERANCES.values() for key in table["settings"])),
        reference=settings["reference"] or str(ROOT / "results/reference"),
        tolerances=TOLERANCES,
    script:
        "../../scripts/verify.py"
