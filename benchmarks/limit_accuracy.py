"""The accuracy of the limit's methods against independent values, for docs/accuracy.md.

Run `python benchmarks/limit_accuracy.py [table ...]`. All the tables take about eight minutes.
"""

import sys
from dataclasses import replace

import limit_references as references
import mpmath
import numpy as np

from stablenets.layers import Activation, Residual
from stablenets.networks.architecture import Architecture
from stablenets.networks.limits.recursion import limit_layers
from stablenets.spectral.measure import SpectralMeasure

ALPHAS = tuple(references.MELLIN_SCALES)
PAPER = references.PAPER_INPUTS
AXES_AND_DIFFERENCE = [[1, 0], [0, 1], [1, -1]]
CLIPPED = Activation(lambda s: s.clip(-1, 1), name="clip")


def show(*cells):
    text = (f"{cell:.1e}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def worst(values, truths):
    return float(np.abs(np.divide(values, truths) - 1).max())


def limit(net, x, *options):
    return limit_layers(net, x, *options)[-1]


def random_setting(rng, alphas, depth, activations):
    sigma_w, sigma_b = np.exp(rng.uniform([-1.2, -2.5], [1.4, 0.7]))
    activation = activations[rng.integers(len(activations))]
    net = Architecture(rng.uniform(*alphas), depth, sigma_w, sigma_b, activation)
    return net, rng.normal(size=2) * np.exp(rng.uniform(-1.5, 1.5))


def paper():
    """Quadrature on the paper's setting."""
    show("α", "k = 1", "depth 2, marginals", "depth 2, 64 directions", "depth 10, marginal")
    directions = references.fan_of_directions(60)
    for alpha, known in references.MELLIN_SCALES.items():
        net = Architecture(alpha, 10)
        first, second, both = (limit_layers(net, x) for x in (PAPER[:1], PAPER[1:], PAPER))
        single = [first[1].scale([1]), second[1].scale([1]), first[9].scale([1])]
        lattice = references.lattice_scales(net, PAPER, directions, order=29)
        marginals = worst(both[1].scale(np.eye(2)), known[:2])
        everywhere = worst(both[1].scale(directions), lattice)
        deep = worst(both[9].scale([1, 0]), known[2])
        show(f"{alpha:g}", worst(single, known), marginals, everywhere, deep)


def ridge():
    """Quadrature along (1, −1) at depth 10, against eight brute-force runs."""
    show("setting", "quadrature", "brute force", "relative difference", "its standard error")
    settings = [(Architecture(alpha, 10), PAPER) for alpha in ALPHAS]
    settings += [(Architecture(0.7, 10, 2, 0.5, "erf"), [0.3, 2])]
    settings += [(Architecture(1.3, 10, 5, 1, "sigmoid"), [-1, 0.4])]
    for net, x in settings:
        rng, draws = np.random.default_rng(0), 4_000_000 if net.alpha < 0.6 else 500_000
        runs = [references.brute_force_scales(net, x, draws, rng)[2] for _ in range(8)]
        ours, theirs = limit(net, x).scale([1, -1]), np.mean(runs)
        name = f"α = {net.alpha:g}, {net.activation.name}"
        error = float(np.std(runs, ddof=1) / np.sqrt(8) / theirs)
        show(name, f"{ours:.5g}", f"{theirs:.5g}", float(ours / theirs - 1), error)


def untuned():
    """Quadrature on random settings: the worst error, and how often the estimate covers it."""
    show("check", "settings", "worst error", "covered", "median estimate / error")
    rng = np.random.default_rng(1)
    directions = references.fan_of_directions(8)
    exact = {"tanh": mpmath.tanh, "erf": mpmath.erf, "sigmoid": mpmath.sigmoid}
    exact["clip"] = lambda s: max(-1, min(s, 1))
    activations = ["tanh", "erf", "sigmoid", CLIPPED]

    def single():
        net, x = random_setting(rng, [rng.integers(1, 3)] * 2, 4, activations)
        truth = references.mpmath_scale(net, x[0], exact[net.activation.name])
        return limit(net, x[:1]), [[1]], truth

    def shallow():
        net, x = random_setting(rng, (0.5, 2), 2, activations)
        return limit(net, x), directions, references.lattice_scales(net, x, directions, order=29)

    def deep():
        net, _ = random_setting(rng, (0.5, 2), 10, activations)
        x = rng.normal(size=(2, rng.choice([1, 3, 30, 300])))
        x /= x.shape[1] ** (1 / net.alpha)
        return limit(net, x), np.eye(2), [limit(net, row[None]).scale([1]) for row in x]

    def gaussian():
        net, x = random_setting(rng, (2, 2), 5, ["erf", "relu"])
        return limit(net, x), directions, references.gaussian_process_scales(net, x, directions)

    for name, case in {
        "k = 1, depth 4, mpmath": single,
        "k = 2, depth 2, 12 directions, lattice": shallow,
        "k = 2, depth 10, I up to 300, marginals, quadrature for k = 1": deep,
        "α = 2, depth 5, 12 directions, Gaussian-process kernels": gaussian,
    }.items():
        errors, estimates = [], []
        for measure, t, truth in (case() for _ in range(30)):
            errors.extend(np.abs(measure.scale(t) / truth - 1))
            estimates.extend(measure.scale_error(t) / truth)
        ratios = np.divide(estimates, np.maximum(errors, 1e-16))
        show(name, 30, float(max(errors)), f"{np.mean(ratios > 1):.0%}", f"{np.median(ratios):.0f}")


def sampled():
    """RMS relative errors at 1,024 points over 200 seeds, against quadrature."""
    show("inputs", "α", "depth", "mc, marginals", "qmc", "ratio", "mc, (1, −1)", "qmc", "ratio")
    wide = np.random.default_rng(0).normal(size=(2, 8)) / 4
    for name, x, alphas in (("paper", PAPER, ALPHAS), ("I = 8", wide, (0.5, 1.5))):
        for alpha in alphas:
            net = Architecture(alpha, 10)

            def scales(*options, net=net, x=x):
                layers = limit_layers(net, x, *options)
                return np.array([layers[depth - 1].scale(AXES_AND_DIFFERENCE) for depth in (2, 10)])

            runs = [[scales(method, 1024, seed) for seed in range(200)] for method in ("mc", "qmc")]
            squares = ((runs / scales() - 1) ** 2).mean(axis=1)
            for row, depth in enumerate((2, 10)):
                cells = []
                for part in (slice(0, 2), slice(2, 3)):
                    mc, qmc = np.sqrt(squares[:, row, part].mean(axis=1))
                    cells += [float(mc), float(qmc), f"{mc / qmc:.1f}"]
                show(name, f"{alpha:g}", depth, *cells)


def standard_errors():
    """How often the truth lies within two estimated standard errors, in 50 runs at depth 10."""
    show("method", "α", "marginals", "(1, −1)")
    for method in ("mc", "qmc"):
        for alpha in ALPHAS:
            net, t = Architecture(alpha, 10), AXES_AND_DIFFERENCE
            truth = limit(net, PAPER).scale(t)
            runs = (limit(net, PAPER, method, 1024, seed) for seed in range(50))
            inside = np.array([abs(run.scale(t) - truth) < 2 * run.scale_error(t) for run in runs])
            show(method, f"{alpha:g}", f"{inside[:, :2].mean():.0%}", f"{inside[:, 2].mean():.0%}")


def linear_growth():
    """The n log n limit for three inputs, against the finite network's characteristic function."""
    show("activation", "α = 0.5", "α = 1", "α = 1.5", "α = 1.9")
    x, directions = [-0.5, 1, 3], np.random.default_rng(0).normal(size=(6, 3))
    for activation in ("relu", "leaky_relu", "gelu", "identity"):
        errors = []
        for alpha in (0.5, 1, 1.5, 1.9):
            net = Architecture(alpha, 2, 1.3, 0.7, activation)
            truth = references.log_scaled_scales(net, x, directions, order=27)
            errors.append(worst(limit(net, x).scale(directions), truth))
        show(activation, *errors)


def default():
    """The default at many inputs on random settings, against quadrature on single pairs."""
    show("α", "layers", "σ_w, σ_b", "inputs", "outputs", "nearest pairs", "other pairs")
    rng = np.random.default_rng(2)
    for _ in range(10):
        net, _ = random_setting(
            rng, (0.6, 2), rng.integers(3, 9), ["tanh", "erf", "sigmoid", CLIPPED]
        )
        k, dimension = rng.choice([4, 10, 40]), rng.choice([1, 3, 30])
        x = rng.normal(size=(k, dimension)) * np.exp(rng.uniform(-1.5, 1.5))
        x[1] = x[0] + 10 ** rng.uniform(-3, -1) * x[1]
        layers = [replace(net.layers[0], fan_in=True), *net.layers[1:]]
        kind = rng.choice(["dense", "residual"])
        if kind == "residual":
            layers = [layers[0], *[Residual(layers[1:3])] * (net.depth - 2), *layers[1:3]]
        built, pairs = Architecture(net.alpha, layers=layers), np.transpose(np.triu_indices(k, 1))
        pairs = pairs[np.argsort(np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1))]
        found = limit(built, x, None, None, 0)
        joint, axes = SpectralMeasure(net.alpha, found.atoms, found.masses), np.eye(k)
        errors = [worst(joint.scale(axes[:4]), [limit(built, x[[i]]).scale([1]) for i in range(4)])]
        for chosen in pairs[:3], rng.permutation(pairs[3:])[:3]:
            truths = [limit(built, x[pair]).scale([1, -1]) for pair in chosen]
            errors.append(worst(joint.scale(axes[chosen[:, 0]] - axes[chosen[:, 1]]), truths))
        layers = f"{net.depth} {kind}, {net.activation.name}"
        sigmas = f"{net.sigma_w:.2f}, {net.sigma_b:.2f}"
        show(
            f"{net.alpha:.2f}", layers, sigmas, f"{k} × {dimension}", *map("{:.1%}".format, errors)
        )


if __name__ == "__main__":
    tables = (default, paper, ridge, untuned, sampled, standard_errors, linear_growth)
    named = {table.__name__: table for table in tables}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f"no table {', '.join(unknown)}; there are {', '.join(named)}")
    for name in sys.argv[1:] or named:
        print(f"\n{named[name].__doc__}")
        named[name]()
