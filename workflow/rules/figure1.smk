# Figure 1: draws from the finite networks and from their limits, and their comparison.

from stablenets.runs.network_settings import NETWORK_KEYS, compared_inputs, load_inputs
from stablenets.runs.sampling_cost import limit_cost, shard_cost, shard_ranges

INPUTS_SHAPE = load_inputs(settings["inputs"]).shape
COMPARED = compared_inputs(settings["pair"], INPUTS_SHAPE[0])
DEPTHS = sorted(settings["depths"])
NETWORK = chosen("inputs", *NETWORK_KEYS) | {"alpha": alpha_of}  # for runs.network_settings

SAMPLES = "samples/alpha={alpha}"
PANELS = [(alpha, depth) for depth in settings["depths"] for alpha in settings["alphas"]]


def for_panels(name):
    """A file of each panel, in reading order."""
    return [f"{SAMPLES}/{name}".format(alpha=alpha, depth=depth) for alpha, depth in PANELS]


rule figure1:
    """The networks against their limits, as contours and as distances."""
    input:
        results(figures=["figure1", "figure1_difference"], tables=["agreement"]),


step(
    "sample_shard",
    output={"shard": "data/shards/alpha={alpha}/{start}-{stop}.npy"},
    params=NETWORK | chosen("seed", "width") | {"depths": DEPTHS},
    pieces=["start", "stop"],
    cost=lambda w: shard_cost(settings, INPUTS_SHAPE, int(w["stop"]) - int(w["start"])),
    threads=8,
    mem_mb=2000,
    runtime=120,
)
step(
    "merge_shards",
    input={
        "shards": lambda w: [
            f"data/shards/alpha={{alpha}}/{shard.start}-{shard.stop}.npy"
            for shard in shard_ranges(settings, INPUTS_SHAPE)
        ]
    },
    output={"samples": [f"{SAMPLES}/network_depth={depth}.npy" for depth in DEPTHS]},
    params=chosen("samples") | {"k": INPUTS_SHAPE[0]},
    cost=shard_cost(settings, INPUTS_SHAPE, settings["samples"])._replace(seconds=1),
    mem_mb=500,
)
step(
    "recursion",
    output={"measures": f"{SAMPLES}/measures.npz"},
    params=NETWORK | chosen("seed", "spectral_method", "spectral_points") | {"depths": DEPTHS},
    cost=limit_cost(settings, INPUTS_SHAPE, draws=False),
    mem_mb=2000,
    runtime=120,
)
# The limit at the compared inputs by the most accurate method. Both samples are measured against it.
step(
    "accurate_recursion",
    script="recursion",
    output={"measures": f"{SAMPLES}/accurate_measures.npz"},
    params=NETWORK | {"depths": DEPTHS, "pair": COMPARED},
    cost=Cost(0.1 * DEPTHS[-1], keys="depths"),
    mem_mb=2000,
    runtime=120,
)
step(
    "sample_limit",
    input={"measures": f"{SAMPLES}/measures.npz"},
    output={"samples": [f"{SAMPLES}/limit_depth={depth}.npy" for depth in DEPTHS]},
    params=chosen("seed", "samples") | {"depths": DEPTHS},
    cost=limit_cost(settings, INPUTS_SHAPE, draws=True),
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
    category="Figure 1",
    mem_mb=2000,
)
step(
    "trace_contours",
    input={
        "networks": for_panels("network_depth={depth}.npy"),
        "limits": for_panels("limit_depth={depth}.npy"),
    },
    output={"panels": "data/contours.npz"},
    params=chosen("contour_levels") | {"pair": COMPARED},
    mem_mb=2000,
)
drawing_step(
    "draw_figure1",
    script="draw_comparison",
    input={"panels": "data/contours.npz"},
    figures=["figure1", "figure1_difference"],
    params=chosen(
        "alphas", "depths", "width", "contour_levels", "spectral_method", "spectral_points"
    ),
    category="Figure 1",
)
