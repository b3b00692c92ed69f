# Figure 1: draws from the finite networks and from their limits, and their comparison.

from stablenets.runs.network_settings import LIMIT_KEYS, compared_inputs, load_inputs
from stablenets.runs.sampling_cost import SamplingCost

INPUTS_SHAPE = load_inputs(settings["inputs"]).shape
COMPARED = compared_inputs(settings["pair"], INPUTS_SHAPE[0])
DEPTHS = sorted(settings["depths"])
COST = SamplingCost(settings, INPUTS_SHAPE)
# What runs.network_settings needs to build the limit's network, and the finite one.
LIMIT = chosen("inputs", *LIMIT_KEYS) | {"alpha": alpha_of}
NETWORK = LIMIT | chosen("log_scaling")

SAMPLES = "samples/alpha={alpha}"
PANELS = [(alpha, depth) for depth in settings["depths"] for alpha in settings["alphas"]]


def for_panels(name):
    """A file of each panel, in reading order."""
    return [f"{SAMPLES}/{name}".format(alpha=alpha, depth=depth) for alpha, depth in PANELS]


PANEL_PARAMS = chosen("alphas", "depths", "width", "contour_levels", "log_scaling", *LIMIT_KEYS)
PANEL_PARAMS["pair"] = COMPARED
PANELS_COST = Cost(3e-6 * settings["samples"] * len(PANELS), keys="samples, alphas or depths")

FIGURE1_TABLES = {"panels": "tables/figure1_panels.csv", "lines": "tables/figure1_contours.csv"}
FIGURE1_FILES = results(["figure1", "figure1_difference"], ["agreement"], FIGURE1_TABLES.values())

step(
    "sample_shard",
    output={"shard": "data/shards/alpha={alpha}/{start}-{stop}.npy"},
    params=NETWORK | chosen("seed", "width") | {"depths": DEPTHS},
    pieces=["start", "stop"],
    cost=lambda w: COST.of_networks(int(w["stop"]) - int(w["start"])),
    threads=8,
    mem_mb=2000,
    runtime=120,
)
step(
    "merge_shards",
    input={
        "shards": lambda w: [
            f"data/shards/alpha={{alpha}}/{shard.start}-{shard.stop}.npy" for shard in COST.shards()
        ]
    },
    output={"samples": [f"{SAMPLES}/network_depth={depth}.npy" for depth in DEPTHS]},
    params=chosen("samples") | {"k": INPUTS_SHAPE[0]},
    cost=COST.of_networks(settings["samples"])._replace(seconds=1),
    mem_mb=500,
)
step(
    "recursion",
    output={"measures": f"{SAMPLES}/measures.npz"},
    params=LIMIT | chosen("seed", "spectral_method", "spectral_points") | {"depths": DEPTHS},
    cost=COST.of_recursion(),
    mem_mb=2000,
    runtime=120,
)
# The limit at the compared inputs by the most accurate method. Both samples are measured against it.
step(
    "accurate_recursion",
    output={"measures": f"{SAMPLES}/accurate_measures.npz"},
    params=LIMIT | {"depths": DEPTHS, "pair": COMPARED},
    cost=Cost(0.1 * DEPTHS[-1], keys="depths"),
    mem_mb=2000,
    runtime=120,
)
step(
    "sample_limit",
    input={"measures": f"{SAMPLES}/measures.npz"},
    output={"samples": [f"{SAMPLES}/limit_depth={depth}.npy" for depth in DEPTHS]},
    params=chosen("seed", "samples") | {"depths": DEPTHS},
    cost=COST.of_limit_draws(),
    runtime=120,
)
step(
    "measure_agreement",
    input={
        "networks": for_panels("network_depth={depth}.npy"),
        "limits": for_panels("limit_depth={depth}.npy"),
        "measures": for_panels("accurate_measures.npz"),
    },
    output={"table": "tables/agreement.csv"},
    params=chosen("alphas", "depths") | {"pair": COMPARED},
    cost=PANELS_COST,
    category="Figure 1",
    mem_mb=2000,
)
step(
    "trace_contours",
    input={
        "networks": for_panels("network_depth={depth}.npy"),
        "limits": for_panels("limit_depth={depth}.npy"),
        "measures": for_panels("measures.npz"),
        "accurate": for_panels("accurate_measures.npz"),
    },
    output=FIGURE1_TABLES,
    params=PANEL_PARAMS | chosen("spectral_points"),
    cost=PANELS_COST,
    category="Figure 1",
    mem_mb=2000,
)
drawing_step(
    "draw_figure1",
    script="draw_comparison",
    input=FIGURE1_TABLES,
    figures=["figure1", "figure1_difference"],
    category="Figure 1",
)
