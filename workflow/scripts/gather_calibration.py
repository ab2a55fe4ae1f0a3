import json

from levelgate.io.archive import to_json
from levelgate.pipeline.job import current_job
from levelgate.settings.preparation import CALIBRATION_FORMAT

with current_job() as job:
    each = [json.loads(path.read_text("utf-8")) for path in job.input.calibrations]
    whole = {"format": CALIBRATION_FORMAT, "tubes": dict(zip(job.params.tubes, each, strict=True))}
    job.output.calibration.write_text(to_json(whole), "utf-8")
