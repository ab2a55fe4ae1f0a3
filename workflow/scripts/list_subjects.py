from levelgate.io.tsv import read_table, write_table
from levelgate.methods.features import load_features
from levelgate.model.storage import load_model
from levelgate.model.subjects import subjects_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    held_out, features = read_table(job.input.held_out), load_features(job.input.features)
    model = load_model(job.input.model)
    table = subjects_table(job.params.classes, held_out, features, model, job.params.controls)
    write_table(table, job.output.table)
