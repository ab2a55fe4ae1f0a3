from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots import thesis
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = thesis.splitters(read_table(job.input.cuts))
    title = "Figure 1. Nelder-Mead against the naive search, at each cut of one naive run"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
