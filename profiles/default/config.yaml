# Snakemake reads this profile by itself.
rerun-incomplete: true  # an interrupted job starts again
scheduler: greedy  # no solver process between jobs
