import pandas as pd

from levelgate.cohort.tube import open_tubes
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job
from levelgate.populations.by_batch import batches_table

with current_job() as job:
    tubes, nodes = open_tubes(job.params.tubes, job.input), map(read_table, job.input.nodes)
    each = zip(tubes, nodes, job.params.batches, job.params.controls, strict=True)
    tables = [
        batches_table(tube, own, batches, controls)
        for tube, own, batches, controls in each
        if batches
    ]
    write_table(pd.concat(tables), job.output.table)
