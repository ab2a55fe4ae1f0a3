from levelgate.cohort.tube import open_tubes
from levelgate.evaluation.holdouts import Evaluation
from levelgate.io.archive import load, save
from levelgate.io.tsv import read_table
from levelgate.methods.features import Features, load_features
from levelgate.methods.fitting import FittedMethod
from levelgate.model.training import train_model, tube_model
from levelgate.pipeline.job import current_job

with current_job() as job:
    params, tubes = job.params, {}
    for at, tube in enumerate(open_tubes(params.tubes, job.input)):
        classifier = load(job.input.classifiers[at], FittedMethod)
        clustering = load(job.input.clusterings[at], FittedMethod)
        parts = tube, classifier, clustering, read_table(job.input.types[at])
        tubes[tube.name] = tube_model(*parts, params.classes, params.selection, params.lof_k)
    features = Features.joined(load_features(job.input.features))
    evaluation = Evaluation(features, params.classes, params.svm, params.seed)
    save(job.output.model, train_model(tubes, evaluation, params.is_simulated))
