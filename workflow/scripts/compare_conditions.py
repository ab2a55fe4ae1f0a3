from levelgate.inference.caveats import with_caveats
from levelgate.inference.multiplicity import adjusted
from levelgate.inference.tables import differences, parent_differences, states
from levelgate.io.tsv import read_table, write_table
from levelgate.pipeline.job import current_job

with current_job() as job:
    of_shares, of_parents, of_levels, how = [], [], [], (job.params.design, job.params.seed)
    tubes = job.input.counts, job.input.parents, job.input.markers, job.input.nodes
    for paths in zip(*tubes, strict=True):
        populations, parents, markers, nodes = map(read_table, paths)
        of_shares.append(with_caveats(differences(populations, *how), nodes))
        of_levels.append(with_caveats(states(populations, markers, *how), nodes))
        if len(parents):
            of_parents.append(with_caveats(parent_differences(populations, parents, *how), nodes))
    write_table(adjusted(of_shares), job.output.differences)
    write_table(adjusted(of_parents or [of_shares[0].head(0)]), job.output.parent_differences)
    write_table(adjusted(of_levels), job.output.states)
