from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.qc import overview
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = overview(read_table(job.input.qc))
    save_figure(figure, [job.output.pdf, job.output.png], "Quality control", job.params.note)
