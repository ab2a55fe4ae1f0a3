# Grid Engine: snakemake --profile profiles/sge --configfile my.yaml
# If your site needs a queue or a project, copy this folder and add `-q NAME -P NAME` below.
executor: cluster-generic
jobs: 100
max-threads: 1  # For more, raise it and add your site's `-pe NAME {threads}` below.
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
# h_vmem limits address space, of which libraries reserve some that they never use.
cluster-generic-submit-cmd: >-
  "$LEVELGATE_PYTHON" -m levelgate.pipeline.qsub submit sge
  -terse -cwd -V -j y -S /bin/sh -v MALLOC_ARENA_MAX=2,OPENBLAS_NUM_THREADS=1
  -l h_vmem=$(({resources.mem_mb} + 1000))M,h_stack=8M,h_rt=$((60 * {resources.runtime}))
cluster-generic-status-cmd: >-
  "$LEVELGATE_PYTHON" -m levelgate.pipeline.qsub status sge
cluster-generic-cancel-cmd: qdel
