from functools import partial

import pandas as pd

from levelgate.io.tsv import join_tables, read_table, write_table
from levelgate.pipeline.job import current_job
from levelgate.populations.shares import COUNTED, shares_table, with_conditions

with current_job() as job:
    counts, sheet = job.input.counts, pd.DataFrame.from_dict(job.params.sheet, "index")
    join_tables(counts, job.output.populations, partial(with_conditions, sheet=sheet))
    join_tables(job.input.parents, job.output.parents, partial(with_conditions, sheet=sheet))
    tubes = (read_table(path, COUNTED) for path in counts)
    write_table(shares_table(tubes, sheet), job.output.shares)
