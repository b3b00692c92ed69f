"""Quadrature for the mean of a function of a stable vector."""
