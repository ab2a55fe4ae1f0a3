from levelgate.experiments.slides import example
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    grid, events = example(job.wildcards.example, job.params.seed)
    write_table(grid, job.output.grid)
    write_table(events, job.output.events)
