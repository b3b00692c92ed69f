# The experiments that go beyond the paper.

from stablenets.experiments.studies.catalogue import PARTS
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA

STUDY_FILES = {"contours": results(["study_contours"], ["study_contours"])}
for name, part in PARTS.items():
    STUDY_FILES.setdefault(part.study, []).extend(results([f"study_{name}"], [f"study_{name}"]))


def alphas_with_densities(wildcards):
    if len(COMPARED) == 2 and min(settings["alphas"]) < MIN_PLANE_ALPHA:
        raise ValueError(f"alphas: study_contours needs α of {MIN_PLANE_ALPHA} or more")
    return settings["alphas"]


for name, part in PARTS.items():
    step(
        f"measure_study_{name}",
        script="measure_study",
        output={"table": f"data/studies/{name}/alpha={{alpha}}.csv"},
        params=NETWORK
        | chosen(*part.settings, *["seed"] * part.seeded)
        | {"part": name, "pair": COMPARED},
        mem_mb=2000,
        runtime=240,
    )
    step(
        f"tabulate_study_{name}",
        script="join_tables",
        input={"tables": [f"data/studies/{name}/alpha={a}.csv" for a in settings[part.alphas]]},
        output={"table": f"tables/study_{name}.csv"},
        params=chosen(part.alphas),
        category="Studies",
        mem_mb=500,
    )
    drawing_step(
        f"draw_study_{name}",
        script="draw_study",
        input={"table": f"tables/study_{name}.csv"},
        figures=[f"study_{name}"],
        category="Studies",
    )

step(
    "trace_exact_contours",
    input={
        "networks": for_panels("network_depth={depth}.npy"),
        "measures": for_panels("accurate_measures.npz"),
    },
    output={"panels": "data/exact_contours.npz", "table": "tables/study_contours.csv"},
    params=chosen("contour_levels", "depths") | {"alphas": alphas_with_densities, "pair": COMPARED},
    category="Studies",
    mem_mb=2000,
)
drawing_step(
    "draw_study_contours",
    script="draw_comparison",
    input={"panels": "data/exact_contours.npz"},
    figures=["study_contours"],
    params=chosen("alphas", "depths", "width", "contour_levels"),
    category="Studies",
)
