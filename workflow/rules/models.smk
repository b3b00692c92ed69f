# Finding and downloading the trained models.

from dataclasses import asdict
from functools import cache

from stablenets.checkpoints.folders import weight_files
from stablenets.checkpoints.models import parse_models
from stablenets.runs.files import read_json

try:
    MODELS = parse_models(settings["models"])
except ValueError as error:
    sys.exit(f"Config error: {error}")

MODEL_OF = {model.slug: model for model in MODELS}
MODEL_RECORDS = [f"{OUT}/models/{slug}/source.json" for slug in MODEL_OF]
# A target lists these itself: Snakemake would not remake them for figures that are up to date.
MODEL_CHECKS = [*MODEL_RECORDS, f"{OUT}/data/available_models.json"]


def local_files(slug):
    """The name, size and date of a local model's files. A bad path stops the run before any job."""
    model = MODEL_OF[slug]
    try:
        files = weight_files(model.source) if model.local else []
    except (OSError, ValueError) as error:
        sys.exit(f"Config error: models: {error}")
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


@cache
def fetch_attempt(slug):
    """A number that rises, and so reruns the fetch, when a missing model comes within reach."""
    counter = Path(f"{OUT}/logs/fetch_model/{slug}.attempt")
    record = Path(f"{OUT}/models/{slug}/source.json")
    attempt = read_json(counter) if counter.exists() else 1
    if record.exists() and read_json(record)["missing"] and not MODEL_OF[slug].local:
        from stablenets.checkpoints.hub import within_reach

        return attempt + within_reach(MODEL_OF[slug])
    return attempt


rule fetch_model:
    """Find or download one model. Its paths are temporary, since the hub's cache may be emptied."""
    input:
        code=code_of("fetch_model"),
    output:
        record=f"{OUT}/models/{{slug}}/source.json",
        files=temp(f"{OUT}/models/{{slug}}/files.json"),
    log:
        f"{OUT}/logs/fetch_model/{{slug}}.log",
        attempt=f"{OUT}/logs/fetch_model/{{slug}}.attempt",
    wildcard_constraints:
        slug="|".join(MODEL_OF),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=240,
    params:
        model=lambda wildcards: asdict(MODEL_OF[wildcards.slug]),
        local_files=lambda wildcards: local_files(wildcards.slug),
        attempt=lambda wildcards: fetch_attempt(wildcards.slug),
    script:
        "../../scripts/fetch_model.py"


rule check_models:
    """Fail if no model is left, or if one is missing and `strict` is true."""
    input:
        records=MODEL_RECORDS,
        code=code_of("check_models"),
    output:
        available=MODEL_CHECKS[-1],
    log:
        f"{OUT}/logs/check_models.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=200,
        runtime=5,
    params:
        **chosen("strict"),
    script:
        "../../scripts/check_models.py"
