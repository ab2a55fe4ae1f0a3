from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.slides import EXAMPLES, features
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = features(read_table(job.input.grid), read_table(job.input.events))
    title = EXAMPLES[job.wildcards.example]
    save_figure(figure, [job.output.pdf, job.output.png], title, "Simulated: 10,000 events")
