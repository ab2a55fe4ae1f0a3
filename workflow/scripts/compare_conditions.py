from functools import partial

from levelgate.inference.abundance import differences, with_conditions
from levelgate.io.tsv import join_tables, read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    counts, design = job.input.counts, job.params.design
    join_tables(counts, job.output.populations, partial(with_conditions, design=design))
    write_table(differences(map(read_table, counts), design, job.params.seed), job.output.tests)
