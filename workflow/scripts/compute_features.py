from levelgate.cohort.matching import with_matched_counts
from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import load, save
from levelgate.methods.features import Features
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    tube = with_matched_counts(tube, job.params.classes, job.params.lof_k, job.params.seed)
    selected = SelectedEvents.of(tube, job.params.selection)
    save(job.output.features, Features.of(selected, load(job.input.fitted, FittedMethod)))
