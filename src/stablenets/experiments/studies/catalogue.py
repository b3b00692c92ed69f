"""Every study: what it makes, which settings it reads, what it refuses and what it costs.

The Snakefile reads this module and must not wait for Numba, so each `measure` imports its own code.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from stablenets.experiments.description import describe
from stablenets.experiments.studies.budgets import (
    DIRECT_WIDTH,
    networks_at,
    networks_for_units,
)
from stablenets.experiments.studies.setting import Row, Setting
from stablenets.layers import Conv, Dense, Flatten
from stablenets.networks.architecture import MAX_INPUTS, Architecture
from stablenets.networks.limits.methods import check_method

Config = Mapping[str, Any]
Tables = Sequence[Iterable[Row]]

MAX_PATH_VALUES = 50_000_000  # path_inputs × the width, or × the size of an input
MAX_PATH_LAYERS = 60_000  # path_inputs × depth: the atoms of all layers then take 2 GB
LEAST_MAP_ALPHA = 0.1

_OTHERS = "Name the other studies as targets."

# Rough CPU seconds.
_WEIGHT = 4e-10  # to draw a weight and use it for two inputs
_UNIT = 8e-9  # to draw and activate a unit
_QUADRATURE_LAYER = 0.08
_SOBOL_POINT = 1.5e-6


def _network_seconds(network: Architecture, setting: Setting, width: int, merging: bool) -> float:
    """With `merging`, a layer costs a draw for each unit, as it does for one input."""
    products = network.multiply_adds(setting.inputs.shape[1:], width)
    return _UNIT * width * network.depth + (0 if merging else _WEIGHT * products)


class Study(ABC):
    """One job for each α measures all of its `tables`. Each table has a figure of the same name."""

    name: str
    tables: tuple[str, ...]
    keys: tuple[str, ...]  # the config keys that it reads, besides those of the network
    alphas_key = "alphas"
    varied: tuple[str, ...] = ()  # the network's keys that it sets itself
    limit_only = False  # it draws no finite network

    def heading(self, setting: Setting) -> str:
        """What its figures say about the network."""
        build = setting.limiting_network if self.limit_only else setting.network
        return describe(build(2), self.varied)

    @abstractmethod
    def check(self, setting: Setting, config: Config) -> None:
        """Raise a ValueError that names the key, if the study cannot run with these settings."""

    @abstractmethod
    def seconds(self, setting: Setting, config: Config) -> float:
        """Roughly the CPU time of `measure`."""

    @abstractmethod
    def measure(self, setting: Setting, config: Config) -> Tables:
        """The rows of each of `tables`."""

    def _refuse_layers(self, setting: Setting, reason: str) -> None:
        if setting.has_layers:
            raise ValueError(f"layers: study_{self.name} {reason}. {_OTHERS}")

    def _refuse_convolutions(self, setting: Setting) -> None:
        if any(setting.network(1).output_shapes(setting.inputs.shape[1:])):
            raise ValueError(f"layers: study_{self.name} cannot take convolutions. {_OTHERS}")


class Width(Study):
    name, tables = "width", ("width", "independence")
    keys = ("seed", "depths", "study_widths", "study_networks")

    def check(self, setting: Setting, config: Config) -> None:
        last = setting.network(2).layers[-1]
        if not isinstance(last, Dense) or last.weights != "stable":
            raise ValueError(
                f"{'layers' if setting.has_layers else 'weights'}: study_width and "
                "study_independence need a last layer that is Dense with stable weights; "
                f"study_weights measures the other weights. {_OTHERS}"
            )

    def seconds(self, setting: Setting, config: Config) -> float:
        depths = setting.depths(config["depths"])
        total = 2 * _QUADRATURE_LAYER * max(depths)
        for network in map(setting.network, depths):
            for width in config["study_widths"]:
                costly = setting.has_layers or network.depth > 2
                count, passes = config["study_networks"], 1 + (width <= DIRECT_WIDTH)
                pair = _network_seconds(network, setting, width, merging=False)
                total += (passes + setting.has_layers) * pair * networks_at(width, count, costly)
                total += 2 * count * _network_seconds(network, setting, width, merging=True)
        return total

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.widths import width_tables

        sizes = config["depths"], config["study_widths"], config["study_networks"]
        return width_tables(setting, *sizes)


class Points(Study):
    name, tables = "points", ("points", "points_time")
    keys = ("seed", "depths", "study_points", "study_repeats")
    limit_only = True

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_convolutions(setting)  # they have no accurate reference
        depth = max(setting.depths(config["depths"]))
        try:
            check_method("qmc", 2, setting.alpha, max(config["study_points"]), depth)
        except ValueError as error:
            raise ValueError(f"study_points: {error}") from None

    def seconds(self, setting: Setting, config: Config) -> float:
        layers = max(setting.depths(config["depths"])) - 1
        layer = sum(size * (_WEIGHT * size + _SOBOL_POINT) for size in config["study_points"])
        return layers * (config["study_repeats"] * layer + _QUADRATURE_LAYER)

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.points import point_tables

        sizes = config["depths"], config["study_points"], config["study_repeats"]
        return point_tables(setting, *sizes)


class Depth(Study):
    name, tables, keys = "depth", ("depth",), ("seed", "study_depth")
    limit_only = True

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_layers(setting, "repeats one layer, and cannot take a list")

    def seconds(self, setting: Setting, config: Config) -> float:
        return _QUADRATURE_LAYER * config["study_depth"]

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.depths import layer_rows

        return [layer_rows(setting, config["study_depth"])]


class DepthMap(Study):
    name, tables, keys = "depth_map", ("depth_map",), ("seed", "map_sigmas")
    alphas_key, varied = "map_alphas", ("sigma_w", "weights", "fan_in")
    limit_only = True

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_layers(setting, "repeats one layer, and cannot take a list")
        if setting.alpha < LEAST_MAP_ALPHA:
            raise ValueError(f"map_alphas must be {LEAST_MAP_ALPHA} or more")

    def seconds(self, setting: Setting, config: Config) -> float:
        return 0.15 * len(config["map_sigmas"])

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.depths import map_rows

        return [map_rows(setting, config["map_sigmas"])]


class Paths(Study):
    name, tables, keys = "paths", ("paths",), ("seed", "depths", "width", "path_inputs")

    def heading(self, setting: Setting) -> str:
        note = " At α < 2 the limit is sampled, so its small steps are approximate."
        return super().heading(setting) + note * (setting.alpha < 2)

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_convolutions(setting)
        count, depth = config["path_inputs"], max(setting.depths(config["depths"]))
        widest = max(*setting.network(depth).widths(config["width"]), setting.inputs[0].size)
        if count > (most := min(MAX_PATH_VALUES // widest, MAX_INPUTS)):
            raise ValueError(f"path_inputs may be {most:,} at most with this width and inputs")
        if count * depth > MAX_PATH_LAYERS:
            raise ValueError(f"path_inputs × the greatest depth may be {MAX_PATH_LAYERS:,} at most")

    def seconds(self, setting: Setting, config: Config) -> float:
        return 6e-4 * config["path_inputs"] * max(setting.depths(config["depths"]))

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.paths import path_rows

        return [path_rows(setting, config["depths"], config["width"], config["path_inputs"])]


class Channels(Study):
    name, tables, keys = "channels", ("channels",), ("seed", "study_channels", "study_cnns")

    def _with_cnn(self, setting: Setting) -> Setting:
        plain = setting.network(2)
        scales = {"sigma_w": plain.sigma_w, "sigma_b": plain.sigma_b, "fan_in": True}
        block = [Conv(3, **scales), plain.activation]
        layers = [*block, *block, Flatten(), Dense(**scales)]
        return replace(setting, architecture={"layers": layers, "log_scaling": plain.log_scaling})

    def heading(self, setting: Setting) -> str:
        return (
            f"{describe(self._with_cnn(setting).network(1))} x and x′ are a handwritten 3 and 8 "
            "of 8 × 8 pixels (Alpaydin and Kaynak, 1998)."
        )

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_layers(setting, "builds its own CNN from activation, sigma_w and sigma_b")

    def seconds(self, setting: Setting, config: Config) -> float:
        cnn = self._with_cnn(setting).network(1)
        products = sum(cnn.multiply_adds((8, 8), width) for width in config["study_channels"])
        return 1.5 + _WEIGHT * products * config["study_cnns"]

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.channels import channel_rows

        cnn = self._with_cnn(setting)
        return [channel_rows(cnn, config["study_channels"], config["study_cnns"])]


class WeightLaws(Study):
    name, tables, varied = "weights", ("weights",), ("weights",)
    keys = ("seed", "depths", "study_widths", "study_networks")

    def check(self, setting: Setting, config: Config) -> None:
        self._refuse_layers(setting, "sets the weights of every layer, and cannot take a list")

    def seconds(self, setting: Setting, config: Config) -> float:
        total, count = 0.0, config["study_networks"]
        for network in map(setting.network, config["depths"]):
            for width in config["study_widths"]:
                one = _network_seconds(network, setting, width, merging=setting.alpha == 2)
                total += 3 * networks_for_units(width, count) * (one + 10 * _UNIT * width)
        return total

    def measure(self, setting: Setting, config: Config) -> Tables:
        from stablenets.experiments.studies.weight_laws import weight_law_rows

        sizes = config["depths"], config["study_widths"], config["study_networks"]
        return [weight_law_rows(setting, *sizes)]


STUDIES: dict[str, Study] = {
    study.name: study
    for study in (Width(), Points(), Depth(), DepthMap(), Paths(), Channels(), WeightLaws())
}
