from levelgate.io.store import EventStore, write_scores
from levelgate.pipeline.job import current_job
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.progress import with_progress

with current_job() as job:
    store = EventStore([job.input.notes], [job.input.events])
    files = with_progress(store.notes, f"Outlier scores, tube {job.wildcards.tube}, files")
    scores = (outlier_scores(store.events(file), [job.params.k])[0] for file in files)
    write_scores(job.output.lof, scores)
