from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.scores import f1_by_tube
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = f1_by_tube(read_table(job.input.scores))
    save_figure(figure, [job.output.pdf, job.output.png], job.params.title, job.params.note)
