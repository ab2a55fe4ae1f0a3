from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots import thesis
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = thesis.retention(read_table(job.input.kept))
    title = f"Figure 3. Events that the local outlier factor keeps, tube {job.params.tube}"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
