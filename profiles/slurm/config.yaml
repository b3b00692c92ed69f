# snakemake --profile profiles/slurm. See docs/clusters.md.
executor: slurm
jobs: 100  # in the queue at once
latency-wait: 60  # seconds for a shared file system to show a job's output
keep-going: true
# default-resources:
#   slurm_account: your-account
#   slurm_partition: your-partition
