from levelgate.cohort.tube import open_tubes
from levelgate.io.archive import save
from levelgate.methods.fitting import fit
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    tube.refuse_copies()
    params = job.params
    selected = SelectedEvents.of(tube, params.selection)
    n_channels = tube.calibration.n_defining if params.without_state else None
    how = params.method, params.options, params.most_events, params.seed, n_channels
    save(job.output.fitted, fit(selected, *how))
