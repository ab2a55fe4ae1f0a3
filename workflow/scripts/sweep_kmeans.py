from levelgate.cohort.tube import open_tubes
from levelgate.experiments.outlier_removal import kmeans_sweep
from levelgate.experiments.protocol import Protocol
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    table = kmeans_sweep(tube, job.params.counts, Protocol(**job.params.protocol))
    write_table(table, job.output.table)
