# Draws from the finite networks and from their limits, one α at a time.

from stablenets.runs.shards import shard_ranges


rule sample_shard:
    """Sample the networks numbered from `start` up to `stop`, at every depth in one pass."""
    input:
        inputs=INPUTS_FILE,
        code=code_of("sample_shard"),
    output:
        shard=f"{OUT}/data/shards/alpha={{alpha}}/{{start}}-{{stop}}.npy",
    log:
        f"{OUT}/logs/sample_shard/alpha={{alpha}}_{{start}}-{{stop}}.log",
    benchmark:
        f"{OUT}/logs/sample_shard/alpha={{alpha}}_{{start}}-{{stop}}.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        **chosen("seed", "inputs", "width"),
        architecture=ARCHITECTURE,
        alpha=alpha_of,
        depths=DEPTHS,
    message:
        MAKES
    script:
        "../../scripts/sample_shard.py"


rule merge_shards:
    """Join the shards into one sample for each depth."""
    input:
        shards=[
            f"{OUT}/data/shards/alpha={{alpha}}/{shard.start}-{shard.stop}.npy"
            for shard in shard_ranges(settings, INPUTS_SHAPE)
        ],
        code=code_of("merge_shards"),
    output:
        NETWORK_SAMPLES,
    log:
        f"{OUT}/logs/merge_shards/alpha={{alpha}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        shape=(settings["samples"], INPUTS_SHAPE[0]),
    message:
        MAKES
    script:
        "../../scripts/merge_shards.py"


rule recursion:
    """Compute the limit's spectral measure at every depth, by the chosen method."""
    input:
        inputs=INPUTS_FILE,
        code=code_of("recursion"),
    output:
        measures=f"{SAMPLES}/measures.npz",
    log:
        f"{OUT}/logs/recursion/alpha={{alpha}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        **chosen("seed", "inputs"),
        architecture=ARCHITECTURE,
        alpha=alpha_of,
        depths=DEPTHS,
        rows=None,
        method=settings["spectral_method"],
        points=settings["spectral_points"],
    message:
        MAKES
    script:
        "../../scripts/recursion.py"


# The limit at the compared inputs by the most accurate method, against which both samples are measured.
use rule recursion as accurate_recursion with:
    output:
        measures=f"{SAMPLES}/accurate_measures.npz",
    log:
        f"{OUT}/logs/accurate_recursion/alpha={{alpha}}.log",
    params:
        seed=0,
        rows=COMPARED,
        method=None,
        points=None,


rule sample_limit:
    """Draw from the limit at every depth."""
    input:
        measures=rules.recursion.output.measures,
        code=code_of("sample_limit"),
    output:
        LIMIT_SAMPLES,
    log:
        f"{OUT}/logs/sample_limit/alpha={{alpha}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        **chosen("seed", "samples"),
        depths=DEPTHS,
    message:
        MAKES
    script:
        "../../scripts/sample_limit.py"
