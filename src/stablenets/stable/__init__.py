"""The scalar α-stable law."""

from stablenets.stable.draws import rvs
from stablenets.stable.law import cdf, logpdf, pdf, ppf, sf

__all__ = ["cdf", "logpdf", "pdf", "ppf", "rvs", "sf"]
