from levelgate.cohort.qc import channels_table
from levelgate.cohort.tube import open_tubes
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    write_table(channels_table(open_tubes(job.params.tubes, job.input)), job.output.table)
