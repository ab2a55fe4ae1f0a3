from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.studies import save_study

with current_job() as job:
    paths = [job.output.pdf, job.output.png]
    save_study(job.wildcards.study, read_table(job.input.study), paths, job.params.note)
