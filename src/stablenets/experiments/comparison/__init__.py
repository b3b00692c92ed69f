"""Distances and density estimates that compare networks with their limits."""
