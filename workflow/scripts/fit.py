from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import save
from levelgate.methods.fitting import fit
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    tube.refuse_copies()
    method, params = job.wildcards.method, job.params
    selected = SelectedEvents.of(tube, params.selection)
    save(job.output.fitted, fit(selected, method, params.options, params.most_events, params.seed))
