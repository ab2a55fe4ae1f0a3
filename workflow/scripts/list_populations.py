import shutil

import pandas as pd

from levelgate.io.archive import load_json
from levelgate.io.tsv import join_tables, read_table, write_table
from levelgate.pipeline.job import current_job
from levelgate.populations.editing import Edits, unapplied
from levelgate.populations.names_file import free_path, write_names

with current_job() as job:
    given, out = job.input, job.output
    join_tables(given.types, out.types)
    join_tables(given.nodes, out.tree)
    join_tables(given.events, out.events)
    edits = [load_json(path, Edits) for path in given.edits]
    write_table(unapplied(job.params.names, job.params.divide, edits), out.unapplied)
    write_names(pd.concat(map(read_table, given.names)), out.names)
    if free := free_path(job.results / "tables", out.names.read_bytes()):
        shutil.copyfile(out.names, out.types.with_name(free.name))
