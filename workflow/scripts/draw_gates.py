from levelgate.cohort.tube import open_tubes
from levelgate.findings.candidates import Drawn
from levelgate.findings.of_tube import markers_of, samples_of
from levelgate.io.archive import save
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    transforms = markers_of(tube.calibration).transforms
    save(job.output.drawn, Drawn.of(samples_of(tube), transforms, job.params.seed))
