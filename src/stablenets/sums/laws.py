"""The laws that weights may have. A config is checked against them without loading Numba."""

WEIGHT_LAWS = ("stable", "student", "pareto")
STABLE, STUDENT, PARETO = range(3)
LEAST_TILED_ALPHA = 0.1  # below it, single weights overflow float64
