"""Maximum likelihood for the stable law, its errors, and goodness of fit."""

from stablenets.stable.fitting.estimation import Fit, fit, fit_summary
from stablenets.stable.fitting.goodness import Goodness

__all__ = ["Fit", "Goodness", "fit", "fit_summary"]
