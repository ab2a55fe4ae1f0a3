from levelgate.findings.export import export_findings
from levelgate.findings.found import load_searches
from levelgate.findings.table import findings_table, listed, shares_table
from levelgate.io.archive import load_json
from levelgate.io.store import EventStore
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job
from levelgate.preprocess.calibration import Calibration

with current_job() as job:
    found = listed(load_searches(job.input.searches))
    paths = zip(job.params.tubes, job.input.calibrations, strict=True)
    calibrations = {tube: load_json(path, Calibration) for tube, path in paths}
    notes = EventStore(job.input.notes).notes
    cleaned = {file for file, own in notes.items() if own["dropped_acquisition"]}
    index = export_findings(
        job.output.listing.parent, found, calibrations, job.params.files, cleaned
    )
    write_table(index, job.output.listing)
    write_table(findings_table(found), job.output.findings)
    write_table(shares_table(found, job.params.design), job.output.shares)
