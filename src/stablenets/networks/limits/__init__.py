"""The infinitely wide limit, layer by layer."""
