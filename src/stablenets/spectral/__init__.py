"""Symmetric stable vectors, given by their spectral measures."""
