from levelgate.findings.export import export_findings
from levelgate.findings.found import load_searches
from levelgate.findings.outlines import Outline
from levelgate.findings.table import findings_table, listed, shares_table
from levelgate.io.archive import load
from levelgate.io.tsv import write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    found = listed(load_searches(job.input.searches))
    chunks = (load(path, dict[str, Outline]) for path in job.input.outlines)
    outlines = dict(item for chunk in chunks for item in chunk.items())
    index = export_findings(job.output.listing.parent, found, job.params.tubes, outlines)
    write_table(index, job.output.listing)
    write_table(findings_table(found), job.output.findings)
    write_table(shares_table(found, job.params.design), job.output.shares)
