from levelgate.evaluation.verdict import headline, summary
from levelgate.io.tsv import read_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    brief = summary(read_table(job.input.scores), job.params.warning)
    checks = read_table(job.input.other_splits), read_table(job.input.chance)
    lines = headline(brief, *checks, job.params.positive, job.params.is_simulated)
    job.output.headline.write_text("\nWarning: ".join(lines), "utf-8")
