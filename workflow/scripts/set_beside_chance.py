from levelgate.cohort.tube import open_tubes
from levelgate.evaluation.chance_table import chance_table
from levelgate.evaluation.holdouts import Evaluation
from levelgate.io.tsv import read_table, write_table
from levelgate.methods.features import Features, load_features
from levelgate.pipeline.job import current_job

with current_job() as job:
    tubes = open_tubes(job.params.tubes, job.input)
    features = Features.joined(load_features(job.input.features))
    evaluation = Evaluation(features, job.params.classes, job.params.svm, job.params.seed)
    table = chance_table(evaluation, read_table(job.input.scores), tubes, job.params.files)
    write_table(table, job.output.table)
