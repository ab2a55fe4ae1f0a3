from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.outcomes import PLACE, levels_figure, shown_levels
from levelgate.plots.style import save_figure

with current_job() as job:
    tests = read_table(job.input.states)
    shown = shown_levels(tests, map(read_table, job.input.markers))
    populations = read_table(job.input.populations, [*PLACE, *shown.column.unique()])
    figure = levels_figure(shown, tests, populations, job.params.design)
    title = "The marker levels that differ most within populations"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
