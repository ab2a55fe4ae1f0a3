# The workflow lives in workflow/, where the catalogue and `levelgate run` look for it.
include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        rules.all.input,
