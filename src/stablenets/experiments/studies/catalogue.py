"""Every part of every study. A part is one table and one figure."""

from dataclasses import dataclass
from typing import Any

from stablenets.experiments.studies.setting import Rows, Setting


@dataclass(frozen=True)
class Part:
    study: str  # the target is study_<this>
    function: str  # module.name in this package
    settings: tuple[str, ...]  # the config keys that it takes after the `Setting`, in order
    seeded: bool = True
    alphas: str = "alphas"  # the config key that lists its α values

    def rows(self, setting: Setting, **values: Any) -> Rows:
        # Imported here, because the Snakefile reads this list and must not wait for Numba.
        from stablenets.experiments.studies import depths, paths, points, widths

        modules = {"depths": depths, "paths": paths, "points": points, "widths": widths}
        module, name = self.function.split(".")
        function = getattr(modules[module], name)
        return function(setting, *(values[key] for key in self.settings))


_WIDTHS = ("depths", "study_widths", "study_networks")

PARTS = {
    "width": Part("width", "widths.width_rows", _WIDTHS),
    "points": Part("points", "points.error_rows", ("depths", "study_points", "study_repeats")),
    "points_time": Part("points", "points.time_rows", ("depths", "study_points"), seeded=False),
    "depth": Part("depth", "depths.layer_rows", ("study_depth",), seeded=False),
    "depth_map": Part(
        "depth", "depths.map_rows", ("study_depth", "map_sigmas"), False, alphas="map_alphas"
    ),
    "independence": Part("independence", "widths.independence_rows", _WIDTHS),
    "paths": Part("paths", "paths.path_rows", ("depths", "width", "path_inputs")),
}
