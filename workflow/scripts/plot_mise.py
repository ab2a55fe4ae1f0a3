from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots import thesis
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = thesis.mise_and_time(read_table(job.input.mise), read_table(job.input.cpu_time))
    title = "Figure 2. Error and cost of the three searches"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
