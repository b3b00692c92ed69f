# Figures 2 and 3: stable fits of trained weights.


rule figure2:
    """The fitted α of every model, as histograms and against depth."""
    input:
        result_paths(figures=["figure2", "alpha_by_depth"], tables=["weight_fits", "alpha_trends"]),
        MODEL_CHECKS,


rule figure3:
    """How well the stable law fits one model's layers, and how well the fit works."""
    input:
        result_paths(figures=["figure3", "figure3_tails"], tables=["fit_validation"]),
        MODEL_CHECKS,


rule fit_model:
    """Fit the stable law, the Gaussian and Student's t to every tensor of one model."""
    input:
        record=rules.fetch_model.output.record,
        files=rules.fetch_model.output.files,
        code=code_of("fit_model"),
    output:
        table=f"{OUT}/models/{{slug}}/fits.csv",
        curves=f"{OUT}/models/{{slug}}/curves.npz",
    log:
        f"{OUT}/logs/fit_model/{{slug}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        **chosen("tensors", "tensor_order"),
    message:
        MAKES
    script:
        "../../scripts/fit_model.py"


rule tabulate_fits:
    """Join the models' fits, and summarise α by model and by depth."""
    input:
        tables=[f"{OUT}/models/{model.slug}/fits.csv" for model in MODELS],
        checked=ancient(rules.check_models.output.available),
        code=code_of("tabulate_fits"),
    output:
        table=table_file("weight_fits", "Figure 2"),
        trends=table_file("alpha_trends", "Figure 2"),
        histograms=f"{OUT}/data/alpha_histograms.csv",
    log:
        f"{OUT}/logs/tabulate_fits.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        **chosen("tensors", "tensor_order"),
    message:
        MAKES
    script:
        "../../scripts/tabulate_fits.py"


rule draw_figure2:
    """Draw a histogram of α for each model."""
    input:
        table=f"{OUT}/tables/weight_fits.csv",
        histograms=rules.tabulate_fits.output.histograms,
        code=code_of("draw_figure2"),
    output:
        figure_files("figure2", "Figure 2"),
    log:
        f"{OUT}/logs/draw_figure2.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    message:
        MAKES
    script:
        "../../scripts/draw_figure2.py"


rule draw_alpha_by_depth:
    """Draw α and its interval against the layer."""
    input:
        table=f"{OUT}/tables/weight_fits.csv",
        code=code_of("draw_alpha_by_depth"),
    output:
        figure_files("alpha_by_depth", "Figure 2"),
    log:
        f"{OUT}/logs/draw_alpha_by_depth.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    message:
        MAKES
    script:
        "../../scripts/draw_alpha_by_depth.py"


rule draw_figure3:
    """Draw histograms of the fitted cdfs at the values of the chosen layers."""
    input:
        table=of_figure3_model("fits.csv"),
        curves=of_figure3_model("curves.npz"),
        checked=ancient(rules.check_models.output.available),
        code=code_of("draw_layer_fits"),
    output:
        figure_files("figure3", "Figure 3"),
    log:
        f"{OUT}/logs/draw_figure3.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **chosen("figure3_layers"),
        tails=False,
    message:
        MAKES
    script:
        "../../scripts/draw_layer_fits.py"


use rule draw_figure3 as draw_figure3_tails with:
    output:
        figure_files("figure3_tails", "Figure 3"),
    log:
        f"{OUT}/logs/draw_figure3_tails.log",
    params:
        **chosen("figure3_layers"),
        tails=True,
