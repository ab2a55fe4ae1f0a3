from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.populations import two_channel_plots
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = two_channel_plots(read_table(job.input.types), read_table(job.input.events))
    title = f"The populations of tube {job.params.tube}"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
