# Figures 2 and 3: stable fits of trained weights, and the fit tried on synthetic data.

from dataclasses import asdict

from stablenets.checkpoints.folders import is_pattern, weight_files
from stablenets.checkpoints.models import model_named, parse_models
from stablenets.runs.job import UserFile
from stablenets.runs.storage import read_json

MODELS = {model.slug: model for model in parse_models(settings["models"])}
MODEL_RECORDS = [f"models/{slug}/source.json" for slug in MODELS]
RUNS = [slug for slug, model in MODELS.items() if model.local and is_pattern(model.source)]
FIGURE3_MODEL = f"models/{model_named(list(MODELS.values()), settings['figure3_model']).slug}"
# It fails if no model is left, or if one is missing under `strict`.
MODEL_CHECK = "data/available_models.json"


def model_of(wildcards):
    if wildcards["slug"] not in MODELS:
        raise ValueError(f"models has no entry for the folder {wildcards['slug']}")
    return MODELS[wildcards["slug"]]


def local_files(wildcards):
    model = model_of(wildcards)
    return [UserFile(file) for file in weight_files(model.source)] if model.local else []


def back_within_reach(wildcards):
    """Whether a model that was missing can be fetched now."""
    record = OUT / f"models/{wildcards['slug']}/source.json"
    if not read_json(record)["missing"]:
        return False
    from stablenets.checkpoints.hub import within_reach

    return within_reach(model_of(wildcards))


BY_STEP = ["alpha_by_step"] if RUNS else []
FIGURE2_FILES = results(
    ["figure2", "alpha_by_depth", *BY_STEP],
    ["weight_fits", "alpha_trends", "alpha_histograms", *BY_STEP],
    [MODEL_CHECK],
)
FIGURE3_FILES = results(
    ["figure3", "figure3_tails"], ["figure3", "figure3_tails", "fit_validation"], [MODEL_CHECK]
)

# The list of files is temporary, so that a new fit finds the weights even if the cache was emptied.
step(
    "fetch_model",
    output={"record": "models/{slug}/source.json", "files": "models/{slug}/files.json"},
    params={"model": lambda w: asdict(model_of(w)), "local_files": local_files},
    temporary=["files"],
    refetch=back_within_reach,
    local=True,
    mem_mb=500,
    runtime=240,
)
step(
    "check_models",
    input={"records": MODEL_RECORDS},
    output={"available": MODEL_CHECK},
    params=chosen("strict"),
    local=True,
    mem_mb=200,
    runtime=5,
)
step(
    "fit_model",
    input={"record": "models/{slug}/source.json"},
    after={"files": "models/{slug}/files.json"},
    output={"table": "models/{slug}/fits.csv", "curves": "models/{slug}/curves.npz"},
    params=chosen("tensors", "tensor_order") | {"local_files": local_files},
    runtime=120,
)
step(
    "tabulate_fits",
    input={"tables": [f"models/{slug}/fits.csv" for slug in MODELS]},
    after={"check": [MODEL_CHECK] * settings["strict"]},
    output={
        "table": "tables/weight_fits.csv",
        "trends": "tables/alpha_trends.csv",
        "histograms": "tables/alpha_histograms.csv",
    },
    params=chosen("models", "tensors", "tensor_order"),
    category="Figure 2",
    mem_mb=500,
)
drawing_step(
    "draw_figure2",
    input={"table": "tables/weight_fits.csv", "histograms": "tables/alpha_histograms.csv"},
    after={"check": MODEL_CHECK},
    figures=["figure2", "alpha_by_depth"],
    category="Figure 2",
)
if RUNS:
    step(
        "tabulate_steps",
        script="join_tables",
        input={"tables": [f"models/{slug}/fits.csv" for slug in RUNS]},
        output={"table": "tables/alpha_by_step.csv"},
        params=chosen("models"),
        category="Figure 2",
        mem_mb=2000,
    )
    drawing_step(
        "draw_alpha_by_step",
        input={"table": "tables/alpha_by_step.csv"},
        figures=BY_STEP,
        category="Figure 2",
    )
step(
    "tabulate_figure3",
    input={"table": f"{FIGURE3_MODEL}/fits.csv", "curves": f"{FIGURE3_MODEL}/curves.npz"},
    after={"check": MODEL_CHECK},
    output={"bins": "tables/figure3.csv", "tails": "tables/figure3_tails.csv"},
    params=chosen("figure3_layers"),
    category="Figure 3",
    mem_mb=500,
)
drawing_step(
    "draw_figure3",
    input={
        "table": f"{FIGURE3_MODEL}/fits.csv",
        "bins": "tables/figure3.csv",
        "tails": "tables/figure3_tails.csv",
    },
    figures=["figure3", "figure3_tails"],
    category="Figure 3",
)
step(
    "validate_fit",
    output={"table": "data/validation/alpha={alpha}.csv"},
    params=chosen("seed", "validation_sizes", "validation_repeats") | {"alpha": alpha_of},
    cost=Cost(
        settings["validation_repeats"]
        * sum(0.012 + 1e-7 * n for n in settings["validation_sizes"]),
        keys="validation_repeats, validation_sizes or validation_alphas",
    ),
    runtime=120,
)
step(
    "tabulate_validation",
    script="join_tables",
    input={
        "tables": [f"data/validation/alpha={a}.csv" for a in sorted(settings["validation_alphas"])]
    },
    output={"table": "tables/fit_validation.csv"},
    params=chosen("validation_alphas"),
    category="Figure 3",
    mem_mb=500,
)
