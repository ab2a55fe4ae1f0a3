from levelgate.io.store import EventStore
from levelgate.pipeline.job import current_job
from levelgate.plots.acquisition import pages
from levelgate.plots.style import save_pages

with current_job() as job:
    figures = pages(EventStore(job.input.notes).notes)
    save_pages(figures, job.output.pdf, job.output.png, "Faults of acquisition", job.params.note)
