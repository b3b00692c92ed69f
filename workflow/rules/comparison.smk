# Figure 1: the finite networks against their limits.


rule figure1:
    """The networks against their limits, as contours and as distances."""
    input:
        result_paths(figures=["figure1", "figure1_difference"], tables=["agreement"]),


rule measure_agreement:
    """Measure the distances between the two samples and the accurate limit."""
    input:
        networks=for_panels("network_depth={depth}.npy"),
        limits=for_panels("limit_depth={depth}.npy"),
        measures=for_panels("accurate_measures.npz"),
        code=code_of("measure_agreement"),
    output:
        table=table_file("agreement", "Figure 1"),
    log:
        f"{OUT}/logs/measure_agreement.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        panels=PANELS,
        compared=COMPARED,
    message:
        MAKES
    script:
        "../../scripts/measure_agreement.py"


rule trace_contours:
    """Estimate both densities of every panel, and trace their contours."""
    input:
        networks=for_panels("network_depth={depth}.npy"),
        limits=for_panels("limit_depth={depth}.npy"),
        code=code_of("trace_contours"),
    output:
        panels=f"{OUT}/data/contours.npz",
    log:
        f"{OUT}/logs/trace_contours.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **chosen("contour_levels"),
        compared=COMPARED,
    message:
        MAKES
    script:
        "../../scripts/trace_contours.py"


rule draw_figure1:
    """Draw the contours in the plane of the two outputs."""
    input:
        panels=rules.trace_contours.output.panels,
        code=code_of("draw_comparison"),
    output:
        figure_files("figure1", "Figure 1"),
    log:
        f"{OUT}/logs/draw_figure1.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **chosen("alphas", "depths", "width", "contour_levels"),
        method=settings["spectral_method"],
        points=settings["spectral_points"],
        views=["outputs"],
    message:
        MAKES
    script:
        "../../scripts/draw_comparison.py"


use rule draw_figure1 as draw_figure1_difference with:
    output:
        figure_files("figure1_difference", "Figure 1"),
    log:
        f"{OUT}/logs/draw_figure1_difference.log",
    params:
        views=["difference"],
