# The comparison of a run with a reference run. It has no output, so it runs every time.

import yaml

from stablenets.runs.config import default_settings

REFERENCE = Path(settings["reference"] or ROOT / "results/reference")
TOLERANCES = yaml.safe_load((ROOT / "workflow/tolerances.yaml").read_bytes())

step(
    "verify",
    after={"tables": [f"tables/{name}.csv" for name in TOLERANCES], "models": MODEL_RECORDS},
    output={},
    params={
        "folder": str(REFERENCE),
        "tolerances": TOLERANCES,
        "defaults": lambda wildcards: default_settings(ROOT),
    },
    local=True,
    mem_mb=500,
    runtime=10,
)
