from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.populations import heat_map
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = heat_map(read_table(job.input.types))
    title = "Marker medians of each population"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
