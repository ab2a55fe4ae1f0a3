from levelgate.io.tsv import read_tables, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    write_table(read_tables(job.input.parts), job.output.table)
