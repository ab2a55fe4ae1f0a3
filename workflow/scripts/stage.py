from levelgate.stages.runner import run_stage

run_stage(snakemake)
