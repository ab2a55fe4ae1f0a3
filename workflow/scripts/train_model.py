from levelgate.cohort.tube import open_tubes
from levelgate.evaluation.holdouts import Evaluation
from levelgate.io.archive import load, save
from levelgate.methods.features import Features, load_features
from levelgate.methods.fitting import FittedMethod
from levelgate.model.training import train_model, tube_features, tube_model
from levelgate.pipeline.job import current_job
from levelgate.populations.tree import PopulationTree

with current_job() as job:
    params, tubes, evaluation = job.params, {}, None
    for at, tube in enumerate(open_tubes(params.tubes, job.input)):
        features = None
        if params.classes:
            fitted = load(job.input.classifiers[at], FittedMethod)
            features = tube_features(tube, fitted, params.classes, params.selection, params.lof_k)
        tubes[tube.name] = tube_model(tube, load(job.input.trees[at], PopulationTree), features)
    if params.classes:
        joined = Features.joined(load_features(job.input.features))
        evaluation = Evaluation(joined, params.classes, params.svm, params.seed)
    save(job.output.model, train_model(tubes, evaluation, params.is_simulated))
