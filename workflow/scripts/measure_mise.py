from levelgate.experiments.splitters import figure_2
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    errors, times = figure_2(int(job.wildcards.n), job.params.replications, job.params.seed)
    write_table(errors, job.output.mise)
    write_table(times, job.output.cpu_time)
