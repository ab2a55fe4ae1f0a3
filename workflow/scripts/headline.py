from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job
from levelgate.report.headline import headline

with current_job() as job:
    tables = {path.stem: read_table(path) for path in job.input.tables}
    job.output.headline.write_text(headline(tables, **job.params.study), "utf-8")
