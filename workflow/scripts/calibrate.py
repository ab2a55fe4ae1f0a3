from levelgate.io.archive import build, to_json
from levelgate.pipeline.job import current_job
from levelgate.preprocess.aligning import align_batches
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    if job.params.pinned:
        calibration = build(Calibration, job.params.pinned)
    else:
        sources = list(job.params.files.values())
        calibration = calibrate(job.params.preparation, job.params.tube, sources)
    align_batches(calibration, job.params.guides)
    job.output.calibration.write_text(to_json(calibration), "utf-8")
