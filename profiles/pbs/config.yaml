# OpenPBS and PBS Professional: snakemake --profile profiles/pbs --configfile my.yaml
# If your site needs a queue or an account, copy this folder and add `-q NAME -A NAME` below.
# For Torque, also write `nodes=1:ppn={threads},mem=` in place of `select=1:ncpus={threads}:mem=`.
executor: cluster-generic
jobs: 100
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
cluster-generic-submit-cmd: >-
  "$LEVELGATE_PYTHON" -m levelgate.pipeline.qsub submit pbs
  -V -j oe -S /bin/sh
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$((60 * {resources.runtime}))
cluster-generic-status-cmd: >-
  "$LEVELGATE_PYTHON" -m levelgate.pipeline.qsub status pbs
cluster-generic-cancel-cmd: qdel
