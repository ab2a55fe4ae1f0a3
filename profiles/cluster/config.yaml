# SGE, PBS or LSF: snakemake --profile profiles/cluster --configfile my.yaml
# Copy this folder, and keep the submit command of your scheduler.
executor: cluster-generic
jobs: 100
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
# SGE
cluster-generic-submit-cmd: qsub -terse -cwd -V -l h_vmem={resources.mem_mb}M,h_rt=$((60 * {resources.runtime}))
cluster-generic-cancel-cmd: qdel
# PBS
# cluster-generic-submit-cmd: qsub -V -l select=1:ncpus=1:mem={resources.mem_mb}mb -l walltime=$((60 * {resources.runtime}))
# LSF (and cancel with bkill)
# cluster-generic-submit-cmd: bsub -M {resources.mem_mb}MB -R 'rusage[mem={resources.mem_mb}MB]' -W {resources.runtime}
