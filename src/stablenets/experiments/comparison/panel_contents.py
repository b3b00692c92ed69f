"""The numbers behind one panel of Figure 1: its lines, and how to frame and label them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stablenets.experiments.comparison.contours import Outline, exact_outline, sample_outline
from stablenets.experiments.comparison.warping import core_size
from stablenets.experiments.description import describe
from stablenets.experiments.projections import PROJECTIONS
from stablenets.networks.architecture import Architecture, Width
from stablenets.numerics.arguments import Floats
from stablenets.spectral.measure import SpectralMeasure
from stablenets.stable.law import cdf, ppf

_LEAST_ACCURATE_DRAWS = 20_000
_THIN = 0.12  # a law this much narrower than it is long looks like a line
# For one input and for two: each column of the lines, as weights of a point's two coordinates.
_COLUMNS: dict[int, dict[str, tuple[float, float]]] = {
    1: {"first": (1, 0), "density": (0, 1)},
    2: {name: PROJECTIONS[name].weights for name in ("first", "second", "difference")}
    | {"mean": (0.5, 0.5)},
}


@dataclass(frozen=True)
class Panel:
    lines: pd.DataFrame  # a row for each point
    framing: dict[str, Any]  # one row

    def tables(
        self, network: Architecture, depth: int, width: Width, **notes: Any
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Its rows in the table of panels and in that of contours, both named by α and depth."""
        names = {"alpha": network.alpha, "depth": depth}
        about = {
            "network": describe(network),
            "width": " ".join(map(str, np.atleast_1d(width))),
            "converges_slowly": network.needs_log_scaling and depth > 1,
        }
        lines = pd.DataFrame(names | dict(self.lines))
        return pd.DataFrame([names | about | notes | self.framing]), lines


def sampled_panel(
    network: Floats, limit: Floats, accurate: SpectralMeasure, probabilities: Sequence[float]
) -> Panel:
    """The network's sample, the limit's, and the accurate limit.

    The accurate limit is sampled and smoothed like the other two, so that a gap between them is
    never the effect of smoothing alone.
    """
    draws = accurate.sample(max(len(network), _LEAST_ACCURATE_DRAWS), rng=0, threads=1)
    samples = {"network": network, "limit": limit, "accurate": draws}
    outlines = {name: sample_outline(sample, probabilities) for name, sample in samples.items()}
    return _panel(outlines, samples, accurate, max(probabilities))


def exact_panel(
    network: Floats, accurate: SpectralMeasure, probabilities: Sequence[float]
) -> tuple[Panel, pd.DataFrame]:
    """The network's sample and the limit's exact density, and the draws inside each contour.

    `noise` is two standard errors of that share.
    """
    outlines = {
        "network": sample_outline(network, probabilities),
        "accurate": exact_outline(accurate, probabilities),
    }
    levels, shares = np.array(probabilities), outlines["accurate"].shares_inside(network)
    inside = {
        "probability": levels,
        "share_of_network": np.nan if shares is None else shares,
        "noise": 2 * np.sqrt(levels * (1 - levels) / len(network)),
    }
    samples = {"network": network, "accurate": accurate.sample(2_000, rng=0, threads=1)}
    return _panel(outlines, samples, accurate, levels.max()), pd.DataFrame(inside)


def _window(samples: Sequence[Floats], probability: float) -> float:
    """A half-width that holds each outer contour, unless that would hide the inner ones."""
    sizes = [np.quantile(np.abs(sample), [0.5, probability], axis=0).T for sample in samples]
    return max(min(1.5 * outer, 16 * mid or np.inf) for mid, outer in np.vstack(sizes)) or 1.0


def _across_ridge(sample: Floats) -> Floats:
    """The weights of the two outputs in the distance from their ridge. One of them is 1.

    A ridge along a diagonal gives the difference or the sum, unless another slope is far better.
    """

    def spread(weights: Floats) -> float:
        return float(np.quantile(np.abs(sample @ weights), 0.75))

    diagonal = min(np.array([[1.0, -1], [1, 1]]), key=spread)
    major = int(np.argmax(np.median(np.abs(sample), axis=0)))
    sloped, own = sample[sample[:, major] != 0], np.ones(2)
    own[major] = -np.median(sloped[:, 1 - major] / sloped[:, major]) if len(sloped) else 0
    return own if spread(own) < spread(diagonal) / 2 else diagonal


def _framing(samples: Mapping[str, Floats], flat: list[str], outermost: float) -> dict[str, Any]:
    """The ranges of the axes. `flat` names the sources that have no density."""
    names = list(samples)[:2]  # Figure 1 itself draws only these
    drawn, k = [samples[name] for name in names], samples["network"].shape[1]
    framing: dict[str, Any] = {"window": _window(drawn, outermost)}
    if k == 2:
        larger = max(drawn, key=lambda sample: np.median(np.abs(sample)))
        across = _across_ridge(larger)
        thickness = np.quantile(np.abs(larger @ across), outermost)
        framing |= {
            "thin": thickness < _THIN * framing["window"] and not set(names) <= set(flat),
            "across_first": across[0],
            "across_second": across[1],
            "across_window": 1.3 * _window([sample @ across for sample in drawn], outermost),
        }
    spread = [sample for name, sample in samples.items() if name not in flat]
    for name in ("mean", "difference") if k == 2 else ("first",):
        sizes = [core_size(sample @ _COLUMNS[2][name][:k]) for sample in spread]
        framing[f"{name}_unit"] = min(sizes, default=np.nan)
    return framing


def _panel(
    outlines: Mapping[str, Outline],
    samples: Mapping[str, Floats],
    accurate: SpectralMeasure,
    outermost: float,
) -> Panel:
    k, flat = accurate.dimension, [name for name, one in outlines.items() if one.density is None]
    scale = float(accurate.scale(np.eye(k)[0]))
    size = np.median(np.abs(samples["network"][:, 0])) / ppf(0.75, accurate.alpha)
    framing = {
        "accurate_method": accurate.method,
        "inputs": k,
        "degenerate": " ".join(flat),
        "size_ratio": size / scale if scale else np.nan,
        **_framing(samples, flat, outermost),
    }
    columns = dict(_COLUMNS[k])
    if k == 2:
        columns["across"] = framing["across_first"], framing["across_second"]
    tables = []
    for source, outline in outlines.items():
        for line, (probability, points) in enumerate(outline.lines):
            values = {name: (points * weights).sum(axis=1) for name, weights in columns.items()}
            if k == 1 and source != "accurate":
                at, ordered = points[:, 0], np.sort(samples[source], axis=None)
                wanted = cdf(at, accurate.alpha, scale=scale) if scale else np.heaviside(at, 1)
                values["cdf_gap"] = np.searchsorted(ordered, at, "right") / len(ordered) - wanted
            labels = {"source": source, "probability": probability, "line": line}
            tables.append(pd.DataFrame(labels | values))
    return Panel(pd.concat(tables, ignore_index=True), framing)
