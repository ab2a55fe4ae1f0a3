from levelgate.findings.outlines import outlines
from levelgate.io.archive import load_json, save
from levelgate.io.store import EventStore
from levelgate.pipeline.job import current_job
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    calibration = load_json(job.input.calibration, Calibration)
    notes = EventStore([job.input.notes]).notes
    cleaned = {file for file, own in notes.items() if own["dropped_acquisition"]}
    save(job.output.outlines, outlines(calibration, job.params.files, cleaned))
