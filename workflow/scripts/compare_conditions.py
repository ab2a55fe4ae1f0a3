from levelgate.inference.multiplicity import adjusted
from levelgate.inference.tables import differences, parent_differences, states
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    of_shares, of_parents, of_levels, how = [], [], [], (job.params.design, job.params.seed)
    for paths in zip(job.input.counts, job.input.parents, job.input.markers, strict=True):
        populations, parents, markers = map(read_table, paths)
        of_shares.append(differences(populations, *how))
        of_levels.append(states(populations, markers, *how))
        if len(parents):
            of_parents.append(parent_differences(populations, parents, *how))
    write_table(adjusted(of_shares), job.output.differences)
    write_table(adjusted(of_parents or [of_shares[0].head(0)]), job.output.parent_differences)
    write_table(adjusted(of_levels), job.output.states)
