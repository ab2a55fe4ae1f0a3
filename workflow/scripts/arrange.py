from pathlib import Path

import numpy as np

from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import load, save
from levelgate.methods.fitting import FittedMethod
from levelgate.model.storage import load_model
from levelgate.pipeline.job import current_job
from levelgate.populations.finding import adopt_tree, find_tree

with current_job() as job:
    (tube,), params = open_tubes(job.params.tubes, job.input), job.params
    if params.stored:
        stored = load_model(Path(params.stored)).tubes[tube.name].populations
        tree = adopt_tree(tube, stored, params.seed)
    else:
        refits = [load(path, np.ndarray) for path in job.input.refits]
        tree = find_tree(tube, load(job.input.fitted, FittedMethod), refits, params.seed)
    save(job.output.tree, tree)
