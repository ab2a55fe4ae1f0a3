from levelgate.findings.found import load_searches
from levelgate.findings.table import listed
from levelgate.pipeline.job import current_job
from levelgate.plots.findings import findings_figure
from levelgate.plots.style import save_figure

with current_job() as job:
    found, out = listed(load_searches(job.input.searches)), job.output
    figure = findings_figure(found, job.params.design, len(job.input.searches))
    save_figure(figure, [out.pdf, out.png], "The gates that differ most", job.params.note)
