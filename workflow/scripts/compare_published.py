from levelgate.experiments.published import Comparability, Results, beside
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    tables = {name: read_table(path) for name, path in vars(job.input).items()}
    published, comparability = tables.pop("published"), Comparability(**job.params.comparability)
    write_table(beside(published, Results(**tables), comparability), job.output.table)
