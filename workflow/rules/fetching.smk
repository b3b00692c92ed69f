# Finding and downloading the trained models.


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
    message:
        MAKES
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
    message:
        MAKES
    script:
        "../../scripts/check_models.py"
