from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.differences import shares_by_condition
from levelgate.plots.style import save_figure

with current_job() as job:
    tests = read_table(job.input.tests)
    populations = read_table(job.input.populations, ["tube", "population", "condition", "share"])
    figure = shares_by_condition(tests, populations, job.params.positive)
    title = "The populations that differ most between the conditions"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
