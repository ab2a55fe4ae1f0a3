from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import save
from levelgate.pipeline.job import current_job
from levelgate.populations.finding import refit

with current_job() as job:
    (tube,), params = open_tubes(job.params.tubes, job.input), job.params
    how = params.method, params.options, params.selection, params.most_events
    save(job.output.labels, refit(tube, *how, int(job.wildcards.repeat), params.repeats))
