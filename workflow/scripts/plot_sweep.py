from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots import thesis
from levelgate.plots.style import save_figure

with current_job() as job:
    figure = thesis.kmeans_sweep(read_table(job.input.sweep))
    title = "Figure 4. Mean F1 of k-means, by number of clusters and LOF cutoff"
    save_figure(figure, [job.output.pdf, job.output.png], title, job.params.note)
