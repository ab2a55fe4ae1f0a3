from levelgate.inference.multiplicity import adjusted
from levelgate.inference.tables import differences, states
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    of_shares, of_levels, how = [], [], (job.params.design, job.params.seed)
    for counts, markers in zip(job.input.counts, job.input.markers, strict=True):
        populations = read_table(counts)
        of_shares.append(differences(populations, *how))
        of_levels.append(states(populations, read_table(markers), *how))
    write_table(adjusted(of_shares), job.output.differences)
    write_table(adjusted(of_levels), job.output.states)
