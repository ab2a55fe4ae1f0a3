import numpy as np

from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import load, save, to_json
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job
from levelgate.populations.describe import describe
from levelgate.populations.editing import edited
from levelgate.populations.finding import pooled_events
from levelgate.populations.profiles import Panel
from levelgate.populations.tallies import load_tallies
from levelgate.populations.tree import PopulationTree

with current_job() as job:
    (tube,), params = open_tubes(job.params.tubes, job.input), job.params
    found, panel = load(job.input.found, PopulationTree), Panel.of(tube.name, tube.calibration)
    pool = pooled_events(tube, params.seed) if params.divide else np.empty(0)
    tree, edits = edited(found, params.names, params.divide, panel, pool)
    save(job.output.tree, tree)
    job.output.edits.write_text(to_json(edits), "utf-8")
    tallies = load_tallies(job.input.tallies)
    description = describe(tube, tree, tallies, params.seed, params.batches, params.controls)
    for name, table in vars(description).items():
        write_table(table, getattr(job.output, name))
