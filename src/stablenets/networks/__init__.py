"""Finite networks and their infinitely wide limits."""
