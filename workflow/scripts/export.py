from levelgate.io.archive import load, load_json
from levelgate.pipeline.job import current_job
from levelgate.populations.export import export_tube
from levelgate.populations.tree import PopulationTree
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    calibration = load_json(job.input.calibration, Calibration)
    tree, params = load(job.input.tree, PopulationTree), job.params
    export_tube(params.tube, params.files, calibration, tree, params.export, job.output.listing)
