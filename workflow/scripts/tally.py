from levelgate.io.archive import load
from levelgate.io.store import EventStore
from levelgate.pipeline.job import current_job
from levelgate.populations.tallies import tally_clusters
from levelgate.populations.tree import PopulationTree

with current_job() as job:
    store = EventStore([job.input.notes], [job.input.events])
    tally_clusters(store, load(job.input.found, PopulationTree), job.output.tallies)
