# The fit, tried on synthetic data whose law is known.


rule validate_fit:
    """Fit many synthetic samples of one α."""
    input:
        code=code_of("validate_fit"),
    output:
        table=f"{OUT}/data/validation/alpha={{alpha}}.csv",
    log:
        f"{OUT}/logs/validate_fit/alpha={{alpha}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        **chosen("seed", "validation_sizes", "validation_repeats"),
        alpha=alpha_of,
    message:
        MAKES
    script:
        "../../scripts/validate_fit.py"


rule tabulate_validation:
    """Join the validation of each α."""
    input:
        tables=[
            f"{OUT}/data/validation/alpha={alpha}.csv"
            for alpha in sorted(settings["validation_alphas"])
        ],
        code=code_of("join_tables"),
    output:
        table=table_file("fit_validation", "Figure 3"),
    log:
        f"{OUT}/logs/tabulate_validation.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    message:
        MAKES
    script:
        "../../scripts/join_tables.py"
