from levelgate.evaluation.verdict import summary
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    write_table(summary(read_table(job.input.scores), job.params.warning), job.output.table)
