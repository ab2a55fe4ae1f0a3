from levelgate.io.archive import load_json
from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.preprocess.calibration import Calibration
from levelgate.report.cohort_report import Picture, write_report

with current_job() as job:
    paths = zip(job.params.tubes, job.input.calibrations, strict=True)
    calibrations = {tube: load_json(path, Calibration) for tube, path in paths}
    tables = {path.stem: read_table(path) for path in job.input.tables}
    shown = job.input.pictures, job.input.captions, job.params.sections
    pictures = list(map(Picture, *shown, strict=True))
    texts = job.params.texts | {
        "design": job.params.design,
        "headline": job.input.headline.read_text("utf-8"),
    }
    write_report(job.output.page, job.params.settings, calibrations, tables, pictures, **texts)
