from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.style import save_figure
from levelgate.plots.trees import tree_pictures

with current_job() as job:
    figure = tree_pictures(read_table(job.input.nodes).astype({"parent": int}))
    title = f"The level set tree of tube {job.params.tube}"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
