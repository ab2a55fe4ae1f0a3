from levelgate.experiments.splitters import figure_1
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    write_table(figure_1(job.params.events, job.params.seed), job.output.table)
