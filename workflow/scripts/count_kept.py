from levelgate.cohort.tube import open_tubes
from levelgate.experiments.outlier_removal import retention
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    write_table(retention(tube, job.params.neighbourhoods), job.output.table)
