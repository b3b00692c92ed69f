"""Compilation, threads and vector arithmetic for the hot loops."""
