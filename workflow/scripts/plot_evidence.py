from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.evidence import evidence_map
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = evidence_map(read_table(job.input.evidence), map(read_table, job.input.events))
    title = "Where the classifier's evidence lies"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
