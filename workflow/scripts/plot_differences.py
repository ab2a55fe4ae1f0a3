from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.outcomes import PLACE, shares_figure
from levelgate.plots.style import save_figure

with current_job() as job:
    design, out = job.params.design, job.output
    populations = read_table(job.input.populations, [*PLACE, "share", "of_events"])
    figure = shares_figure(read_table(job.input.differences), populations, design)
    save_figure(figure, [out.pdf, out.png], "The populations that differ most", job.params.note)
