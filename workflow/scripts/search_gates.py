from levelgate.cohort.tube import open_tubes
from levelgate.findings.candidates import Drawn
from levelgate.findings.of_tube import markers_of, tube_search
from levelgate.io.archive import load, save
from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.populations.by_batch import made_by_batches
from levelgate.populations.tree import PopulationTree

with current_job() as job:
    (tube,), tree = open_tubes(job.params.tubes, job.input), load(job.input.tree, PopulationTree)
    of_a_batch = made_by_batches(read_table(job.input.nodes))
    markers, drawn = markers_of(tube.calibration), load(job.input.drawn, Drawn)
    search = tube_search(tube, markers, tree, job.params.seed, of_a_batch, drawn)
    save(job.output.searches, search.under(job.params.design))
