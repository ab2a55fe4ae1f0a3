import pandas as pd

from levelgate.cohort.qc import qc_table
from levelgate.cohort.tube import open_tubes
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    tubes = open_tubes(job.params.tubes, job.input)
    tables = [qc_table(tube, job.params.lof_k, job.params.lof_cutoff) for tube in tubes]
    write_table(pd.concat(tables), job.output.table)
