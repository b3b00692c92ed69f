"""A convolutional network on real images against its limit, as its channels grow.

The images are from "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998,
UCI Machine Learning Repository), in the copy that comes with scikit-learn.
"""

from collections.abc import Sequence
from dataclasses import replace

from stablenets.experiments.accurate_limit import accurate_limits
from stablenets.experiments.projections import PROJECTIONS, STUDIED
from stablenets.experiments.studies.convergence import UNRESOLVED, Yardstick, with_rates
from stablenets.experiments.studies.setting import Rows, Setting
from stablenets.networks.finite import FiniteNetworks
from stablenets.numerics.arguments import Floats

_IMAGES = [3, 8]  # the first ten images are the digits 0 to 9


def digit_images() -> Floats:
    """A handwritten 3 and 8, as 2 × 8 × 8 pixels between 0 and 1."""
    from sklearn.datasets import load_digits  # slow, and only this study needs it

    return load_digits().images[_IMAGES] / 16


def channel_rows(setting: Setting, channels: Sequence[int], count: int) -> Rows:
    """The distance to the limit of the network in `setting`, at the two images."""
    setting = replace(setting, inputs=digit_images())
    network = setting.network(1)
    limiting, depth = setting.limiting_network(1), network.depth
    limit = accurate_limits(limiting, setting.inputs, [depth], setting.rng("cnn"))[depth]
    for projection in STUDIED:
        stick, rows = Yardstick.along(limit, PROJECTIONS[projection].direction()), []
        for width in sorted(channels):
            found = UNRESOLVED
            if stick:
                networks = FiniteNetworks(network, setting.inputs, width, setting.rng("cnn", width))
                found = stick.compare(networks.exponents(range(count), [depth], stick.t)[0])
            labels = {"alpha": setting.alpha, "projection": projection, "channels": width}
            rows.append(labels | {"networks": count} | found)
        yield from with_rates(rows, "distance", "channels")
