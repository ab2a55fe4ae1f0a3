from levelgate.gates.automatic import AutomaticGates
from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.scale_space import write_scale_space
from levelgate.significance.scale_space import scale_space

with current_job() as job:
    events = read_table(job.input.events).iloc[:, : job.params.channels]
    scales = scale_space(AutomaticGates(events.to_numpy(float)).smoothed)
    write_scale_space(scales, events, job.output.table, job.output.pictures, job.params.note)
