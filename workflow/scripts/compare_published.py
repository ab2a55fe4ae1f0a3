import pandas as pd

from levelgate.experiments.published import Comparability, Results, beside
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    paths = vars(job.input)
    published, other_splits = read_table(paths.pop("published")), paths.pop("other_splits")
    tables = {name: read_table(path) for name, path in paths.items()}
    results = Results(**tables, other_splits=pd.concat(map(read_table, other_splits)))
    comparability = Comparability(**job.params.comparability)
    write_table(beside(published, results, comparability), job.output.table)
