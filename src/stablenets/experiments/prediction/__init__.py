"""Prediction on a table, and the study of posterior bands."""
