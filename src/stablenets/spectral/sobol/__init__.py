"""Quasi-random points of a stable vector, at a cost that does not grow with its atoms."""
