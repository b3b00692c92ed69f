"""The scalar α-stable law."""

from stablenets.stable.draws import rvs
from stablenets.stable.fitting.estimation import Fit, fit
from stablenets.stable.law import cdf, logpdf, pdf, ppf, sf

__all__ = ["Fit", "cdf", "fit", "logpdf", "pdf", "ppf", "rvs", "sf"]
