from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.populations import heat_map
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = heat_map(read_table(job.input.types), read_table(job.input.tree))
    title = "The tree of populations, with their markers' medians"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
