from levelgate.io.archive import load_json
from levelgate.io.store import write_chunk
from levelgate.pipeline.job import current_job
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.chunks import clean_files

with current_job() as job:
    calibration = load_json(job.input.calibration, Calibration)
    samples = clean_files(calibration, job.params.files, job.params.checksums)
    write_chunk(job.output.events, job.output.notes, samples)
