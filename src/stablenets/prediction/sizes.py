"""The estimators' limits of size. The Snakefile checks them too, so nothing is imported here."""

MAX_ROWS = 1_000_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 200
MAX_UNITS = 1_024
