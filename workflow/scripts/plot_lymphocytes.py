from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.slides import automatic_gate
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = automatic_gate(read_table(job.input.grid), read_table(job.input.events))
    save_figure(
        figure, [job.output.pdf, job.output.png], "An automatic lymphocyte gate", job.params.note
    )
