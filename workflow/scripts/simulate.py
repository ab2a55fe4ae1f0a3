from levelgate.pipeline.job import current_job
from levelgate.simulate.files import write_folder

with current_job() as job:
    write_folder(job.output.folder, job.input.panels, job.params.simulation, job.params.seed)
