# LSF: snakemake --profile profiles/lsf --configfile my.yaml
# Add your site's `--default-resources lsf_project=NAME lsf_queue=NAME` if it needs them.
executor: lsf
jobs: 100
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
