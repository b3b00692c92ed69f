# Snakemake reads this profile by itself.
rerun-incomplete: true  # an interrupted job starts again
scheduler: greedy  # no solver process between jobs
rerun-triggers: mtime  # what is out of date is decided from the output folder's own receipts
force-use-threads: true  # a job's thread only waits for a worker process
