"""Nonlinear axes, with few ticks and with labels in plain text, which Matplotlib sets quickly."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, NullLocator

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number_label(number: float) -> str:
    """A short label: very large and very small numbers are written with a power of ten.

    >>> [number_label(number) for number in (0, -0.5, 200, 1000, 3e-7)]
    ['0', '−0.5', '200', '10³', '3·10⁻⁷']
    """
    digits, power = f"{abs(number):.2e}".split("e")
    sign = "−" if number < 0 else ""
    if -2 <= int(power) <= 2:
        return f"{sign}{abs(number):.3g}"
    factor = "" if float(digits) == 1 else f"{float(digits):g}·"
    return f"{sign}{factor}10" + str(int(power)).translate(_SUPERSCRIPTS)


class _SparseLogLocator(Locator):
    """At most `most` round ticks, whether the axis spans a part of a decade or hundreds."""

    def __init__(self, most: int) -> None:
        self.most = most

    def __call__(self) -> list[float]:
        low, high = sorted(self.axis.get_view_interval())  # type: ignore[union-attr]
        powers = range(math.floor(math.log10(low)), min(math.ceil(math.log10(high)), 307) + 1)
        choices = [(tuple(range(1, 10)), 1), ((1, 2, 5), 1), ((1, 3), 1)]
        for factors, stride in choices + [((1,), stride) for stride in range(1, 700)]:
            ticks = [f * 10.0**power for power in powers if power % stride == 0 for f in factors]
            ticks = [tick for tick in ticks if low <= tick <= high]
            if len(ticks) <= self.most:
                break
        return ticks if len(ticks) > 1 else [low * (high / low) ** at for at in (0.1, 0.9)]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if not 0 < v0 <= v1 < math.inf:
            return 0.1, 10.0
        return (v0 / 2, v1 * 2) if v1 < 1.1 * v0 else (v0, v1)


def log_axis(axes: Axes, name: str, most_ticks: int = 4) -> None:
    """Make the axis `name` ("x" or "y") logarithmic. Its label should end in "(log)"."""
    getattr(axes, f"set_{name}scale")("log")
    axis = getattr(axes, f"{name}axis")
    axis.set_major_locator(_SparseLogLocator(most_ticks))
    axis.set_major_formatter(FuncFormatter(lambda tick, _: number_label(tick)))
    axis.set_minor_locator(NullLocator())


def _rounded(size: float, most: float, factors: tuple[float, ...] = (1, 2, 5)) -> float:
    """The nearest round number that is at most `most`."""
    decade = math.floor(math.log10(size))
    near = [factor * 10.0 ** (decade + shift) for factor in factors for shift in (-1, 0, 1)]
    return min((one for one in near if one <= most), key=lambda one: abs(math.log(one / size)))


def symmetric_axis(axes: Axes, name: str, reach: float, unit: float = math.inf) -> bool:
    """An axis from −`reach` to `reach`, linear within `unit` of 0 and logarithmic (asinh) beyond.

    It stays linear if that would change little. The result says whether it is nonlinear.
    """
    nonlinear = bool(0 < 2.5 * unit < reach)
    sizes = [_rounded(0.65 * reach, reach)]
    if nonlinear:
        getattr(axes, f"set_{name}scale")("asinh", linear_width=unit)
        factors, span = (1,) if reach > 100 * unit else (1, 2, 5), math.asinh(reach / unit)
        places = (0.4, 0.85) if name == "y" else (0.72,)  # labels side by side need more room
        sizes = [_rounded(unit * math.sinh(at * span), reach, factors) for at in places]
    ticks = sorted({0, *sizes, *(-size for size in sizes)})
    axis = getattr(axes, f"{name}axis")
    axis.set_ticks(ticks, [number_label(tick) for tick in ticks])
    axis.set_minor_locator(NullLocator())
    getattr(axes, f"set_{name}lim")(-reach, reach)
    return nonlinear
