from levelgate.inference.abundance import differences, with_conditions
from levelgate.io.tsv import read_tables, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    counts = read_tables(job.input.counts)
    write_table(with_conditions(counts, job.params.design), job.output.populations)
    write_table(differences(counts, job.params.design, job.params.seed), job.output.tests)
