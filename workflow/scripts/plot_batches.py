from levelgate.io.archive import load_json
from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.plots.batches import explained_of, markers_figure
from levelgate.plots.style import save_figure
from levelgate.preprocess.aligning import before_and_after
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    calibration, params = load_json(job.input.calibration, Calibration), job.params
    files, stages = before_and_after(calibration, params.files)
    explained = explained_of(
        map(read_table, [] if params.are_controls else job.input.explained), params.tube
    )
    batches = [params.batches[file] for file in files]
    figure = markers_figure(calibration.labels, batches, stages, explained)
    drawn = "the controls" if params.are_controls else "each sample"
    title = f"The markers of tube {params.tube} in {drawn}"
    save_figure(figure, [job.output.pdf, job.output.png], title, params.note)
