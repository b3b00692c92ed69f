# The experiments that go beyond the paper.

from functools import partial

from stablenets.experiments.studies.catalogue import STUDIES
from stablenets.experiments.studies.setting import Setting
from stablenets.runs.network_settings import network_arguments
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA

COMPARED_INPUTS = load_inputs(settings["inputs"], COMPARED)
CONTOUR_TABLES = {
    "shares": "tables/study_contours.csv",
    "panels": "tables/study_contours_panels.csv",
    "lines": "tables/study_contours_lines.csv",
}
# Each target, and the tables whose figures it draws.
STUDY_TARGETS = {
    "width": ["width"],
    "points": ["points", "points_time"],
    "depth": ["depth", "depth_map"],
    "independence": ["independence"],
    "paths": ["paths"],
    "channels": ["channels"],
    "weights": ["weights"],
}
STUDY_FILES = {
    target: results(*[[f"study_{table}" for table in tables]] * 2)
    for target, tables in STUDY_TARGETS.items()
}
STUDY_FILES["contours"] = results(["study_contours"], others=CONTOUR_TABLES.values())


def checked_setting(study, alpha):
    setting = Setting(alpha, network_arguments(settings), COMPARED_INPUTS)
    study.check(setting, settings)
    return setting


def study_cost(study, wildcards):
    seconds = study.seconds(checked_setting(study, alpha_of(wildcards)), settings)
    return Cost(seconds, keys=", ".join(key for key in study.keys if key != "seed"))


def checked_alpha(study, wildcards):
    return checked_setting(study, alpha_of(wildcards)).alpha


def study_heading(study, wildcards):
    return study.heading(checked_setting(study, min(settings[study.alphas_key])))


def alphas_with_densities(wildcards):
    if len(COMPARED) == 2 and min(settings["alphas"]) < MIN_PLANE_ALPHA:
        raise ValueError(f"alphas: study_contours needs α of {MIN_PLANE_ALPHA} or more")
    return settings["alphas"]


for study in STUDIES.values():
    PIECES = {table: f"data/studies/{table}/alpha={{alpha}}.csv" for table in study.tables}
    step(
        f"measure_study_{study.name}",
        script="measure_study",
        output=PIECES,
        params=NETWORK
        | chosen(*study.keys)
        | {"study": study.name, "pair": COMPARED, "alpha": partial(checked_alpha, study)},
        cost=partial(study_cost, study),
        mem_mb=2000,
        runtime=240,
    )
    for table, piece in PIECES.items():
        step(
            f"tabulate_study_{table}",
            script="join_tables",
            input={"tables": [piece.format(alpha=alpha) for alpha in settings[study.alphas_key]]},
            output={"table": f"tables/study_{table}.csv"},
            params=chosen(study.alphas_key),
            category="Studies",
            mem_mb=500,
        )
        drawing_step(
            f"draw_study_{table}",
            script="draw_study",
            input={"table": f"tables/study_{table}.csv"},
            figures=[f"study_{table}"],
            params={"heading": partial(study_heading, study)},
            category="Studies",
        )

step(
    "trace_exact_contours",
    input={
        "networks": for_panels("network_depth={depth}.npy"),
        "accurate": for_panels("accurate_measures.npz"),
    },
    output=CONTOUR_TABLES,
    params=PANEL_PARAMS | {"alphas": alphas_with_densities},
    cost=PANELS_COST,
    category="Studies",
    mem_mb=2000,
)
drawing_step(
    "draw_study_contours",
    script="draw_comparison",
    input=CONTOUR_TABLES,
    figures=["study_contours"],
    category="Studies",
)
