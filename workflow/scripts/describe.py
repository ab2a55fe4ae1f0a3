from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import load
from levelgate.io.tsv import write_table
from levelgate.methods.fitting import FittedMethod
from levelgate.pipeline.job import current_job
from levelgate.populations.describe import describe

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    found = describe(tube, load(job.input.fitted, FittedMethod), job.params.seed)
    write_table(found.by_sample, job.output.by_sample)
    write_table(found.types, job.output.types)
    write_table(found.markers, job.output.markers)
    write_table(found.events, job.output.events)
