"""Prediction with the limit as a prior: its posterior, and estimators built on it."""
