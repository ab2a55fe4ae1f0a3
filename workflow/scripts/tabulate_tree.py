from levelgate.cohort.tube import open_tubes
from levelgate.experiments.tree import tree_table
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    nodes = tree_table(tube, job.params.options, job.params.selection, job.params.most_events)
    write_table(nodes, job.output.table)
