"""The scalar α-stable law: its density, probabilities, quantiles, draws and fit."""

from typing import TYPE_CHECKING

from stablenets.numerics.lazy import lazy_names

if TYPE_CHECKING:
    from stablenets.stable.draws import rvs
    from stablenets.stable.fitting.estimation import Fit, fit
    from stablenets.stable.frozen import freeze
    from stablenets.stable.law import cdf, isf, logcdf, logpdf, logsf, pdf, ppf, sf

__all__ = [
    "Fit",
    "cdf",
    "fit",
    "freeze",
    "isf",
    "logcdf",
    "logpdf",
    "logsf",
    "pdf",
    "ppf",
    "rvs",
    "sf",
]
__getattr__, __dir__ = lazy_names(globals())
