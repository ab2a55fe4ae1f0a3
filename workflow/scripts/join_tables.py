from levelgate.io.tsv import join_tables
from levelgate.pipeline.job import current_job

with current_job() as job:
    join_tables(job.input.parts, job.output.table)
