import pandas as pd

from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job
from levelgate.simulate.design import sheet

with current_job() as job:
    write_table(pd.DataFrame(sheet(job.params.simulation, job.params.seed)), job.output.sheet)
