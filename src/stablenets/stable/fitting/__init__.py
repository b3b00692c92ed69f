"""Maximum likelihood for the stable law, its errors, and goodness of fit."""

from stablenets.stable.fitting.estimation import Fit, fit, fit_summary

__all__ = ["Fit", "fit", "fit_summary"]
