from levelgate.cohort.tube import open_tubes
from levelgate.experiments.protocol import Protocol
from levelgate.experiments.studies import OpenQuestions
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    tubes, params = open_tubes(job.params.tubes, job.input), job.params
    options = params.lof_cutoff, params.kmeans, params.lstc, params.events, params.replications
    questions = OpenQuestions(tubes, Protocol(**params.protocol), *options)
    write_table(questions.answer(job.wildcards.study), job.output.table)
