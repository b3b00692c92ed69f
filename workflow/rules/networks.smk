# The configured networks, and what the rules need to know about them.

from stablenets.runs.inputs import compared_inputs, load_inputs
from stablenets.spectral.inversion.kernels import MIN_PLANE_ALPHA

INPUTS_SHAPE = load_inputs(settings["inputs"]).shape
INPUTS_FILE = [settings["inputs"]] if isinstance(settings["inputs"], str) else []
COMPARED = compared_inputs(settings["pair"], INPUTS_SHAPE[0])
ARCHITECTURE = settings_of("sigma_w", "sigma_b", "activation")
DEPTHS = sorted(settings["depths"])

SAMPLES = f"{OUT}/samples/alpha={{alpha}}"
NETWORK_SAMPLES = [f"{SAMPLES}/network_depth={depth}.npy" for depth in DEPTHS]
LIMIT_SAMPLES = [f"{SAMPLES}/limit_depth={depth}.npy" for depth in DEPTHS]
PANELS = [(alpha, depth) for depth in settings["depths"] for alpha in settings["alphas"]]


def alpha_of(wildcards):
    return float(wildcards.alpha)


def for_panels(name):
    """A file for each panel, in reading order."""
    return [f"{SAMPLES}/{name}".format(alpha=alpha, depth=depth) for alpha, depth in PANELS]


def panels_with_densities(wildcards):
    """A function, so that only the target that needs densities is refused, before any job."""
    if len(COMPARED) == 2 and min(settings["alphas"]) < MIN_PLANE_ALPHA:
        sys.exit(f"Config error: alphas: study_contours needs α of {MIN_PLANE_ALPHA} or more")
    return PANELS
