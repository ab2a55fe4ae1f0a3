from levelgate.cohort.tube import open_tubes
from levelgate.experiments.slides import gate_lymphocytes
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    grid, events = gate_lymphocytes(open_tubes(job.params.tubes, job.input))
    write_table(grid, job.output.grid)
    write_table(events, job.output.events)
