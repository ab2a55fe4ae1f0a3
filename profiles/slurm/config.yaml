# snakemake --profile profiles/slurm --configfile my.yaml
# Add your site's `--default-resources slurm_account=NAME slurm_partition=NAME` if it needs them.
executor: slurm
jobs: 100
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
slurm-status-command: squeue  # works with or without an accounting database
slurm-init-seconds-before-status-checks: 10
