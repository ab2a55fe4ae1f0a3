from levelgate.evaluation.holdouts import score_method
from levelgate.io.tsv import write_table
from levelgate.methods.features import load_features
from levelgate.pipeline.job import current_job

with current_job() as job:
    params = job.params
    features = dict(zip(params.tubes, load_features(job.input.features), strict=True))
    how = params.classes, params.svm, params.repeats, params.seed, params.is_aml_release
    scores, other_splits, subjects = score_method(job.wildcards.method, features, *how)
    write_table(scores, job.output.scores)
    write_table(other_splits, job.output.other_splits)
    write_table(subjects, job.output.subjects)
