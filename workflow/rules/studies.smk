# The experiments that go beyond the paper.

from stablenets.experiments.studies.catalogue import PARTS

STUDY_SETTINGS = {name: ("seed",) * part.seeded + part.settings for name, part in PARTS.items()}
STUDY_PARTS = {"contours": ["contours"]}
for name, part in PARTS.items():
    STUDY_PARTS.setdefault(part.study, []).append(name)
STUDY_FILES = {
    study: [result_paths(figures=[f"study_{part}"], tables=[f"study_{part}"]) for part in parts]
    for study, parts in STUDY_PARTS.items()
}


rule studies:
    """All six studies. Each is also a target of its own, such as study_width."""
    input:
        list(STUDY_FILES.values()),


for study in STUDY_PARTS:

    rule:
        name:
            f"study_{study}"
        input:
            STUDY_FILES[study],


rule measure_study:
    """Measure one part of a study for one α."""
    input:
        inputs=INPUTS_FILE,
        code=code_of("measure_study"),
    output:
        table=f"{OUT}/data/studies/{{part}}/alpha={{alpha}}.csv",
    log:
        f"{OUT}/logs/measure_study/{{part}}_alpha={{alpha}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        **chosen("inputs"),
        alpha=alpha_of,
        architecture=ARCHITECTURE,
        compared=COMPARED,
        own=lambda wildcards: settings_of(*STUDY_SETTINGS[wildcards.part]),
    message:
        MAKES
    script:
        "../../scripts/measure_study.py"


for part in STUDY_SETTINGS:

    rule:
        name:
            f"tabulate_study_{part}"
        input:
            tables=[
                f"{OUT}/data/studies/{part}/alpha={alpha}.csv"
                for alpha in settings[PARTS[part].alphas]
            ],
            code=code_of("join_tables"),
        output:
            table=table_file(f"study_{part}", "Studies"),
        log:
            f"{OUT}/logs/tabulate_study_{part}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=500,
            runtime=10,
        params:
            **chosen(PARTS[part].alphas),
        message:
            MAKES
        script:
            "../../scripts/join_tables.py"

    rule:
        name:
            f"draw_study_{part}"
        input:
            table=f"{OUT}/tables/study_{part}.csv",
            code=code_of("draw_study"),
        output:
            figure_files(f"study_{part}", "Studies"),
        log:
            f"{OUT}/logs/draw_study_{part}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1000,
            runtime=10,
        params:
            part=part,
        message:
            MAKES
        script:
            "../../scripts/draw_study.py"


rule trace_exact_contours:
    """Trace the accurate limit's contours, and count the network's draws inside them."""
    input:
        networks=for_panels("network_depth={depth}.npy"),
        measures=for_panels("accurate_measures.npz"),
        code=code_of("trace_exact_contours"),
    output:
        panels=f"{OUT}/data/exact_contours.npz",
        table=table_file("study_contours", "Studies"),
    log:
        f"{OUT}/logs/trace_exact_contours.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        **chosen("contour_levels"),
        panels=panels_with_densities,
        compared=COMPARED,
    message:
        MAKES
    script:
        "../../scripts/trace_exact_contours.py"


use rule draw_figure1 as draw_study_contours with:
    input:
        panels=rules.trace_exact_contours.output.panels,
        code=code_of("draw_comparison"),
    output:
        figure_files("study_contours", "Studies"),
    log:
        f"{OUT}/logs/draw_study_contours.log",
    params:
        method="exact density",
        points=None,
        views=["outputs", "difference"],
