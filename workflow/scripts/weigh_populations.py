from levelgate.cohort.tube import open_tubes
from levelgate.io.tsv import read_table, write_table
from levelgate.methods.features import load_features
from levelgate.model.evidence import evidence_table
from levelgate.model.storage import load_model
from levelgate.pipeline.job import current_job

with current_job() as job:
    (tube,) = open_tubes(job.params.tubes, job.input)
    model, features = load_model(job.input.model), load_features(job.input.features)
    table = evidence_table(tube, model, features, read_table(job.input.types), job.params.classes)
    write_table(table, job.output.table)
