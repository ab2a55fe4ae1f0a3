from levelgate.io.archive import load, load_json
from levelgate.methods.fitting import FittedMethod
from levelgate.pipeline.job import current_job
from levelgate.populations.export import export_tube
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    calibration = load_json(job.input.calibration, Calibration)
    fitted, params = load(job.input.fitted, FittedMethod), job.params
    export_tube(params.tube, params.files, calibration, fitted, params.export, job.output.listing)
