rule simulate:
    """Write one folder of the simulated cohort as FCS files."""
    input:
        panels=ROOT / "resources/aml_panels.tsv",
    output:
        folder=directory("<results>/simulated/{part,part[0-9]+}"),
    log:
        "<logs>/simulate/{part}.log",
    benchmark:
        "<logs>/simulate/{part}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(400 + settings.simulation.events / 1000),
        runtime=scaled(5 + settings.simulation.events / 10_000),
    params:
        simulation=settings.simulation,
        seed=settings.seed,
    script:
        "../scripts/simulate.py"


rule simulated_sheet:
    """List the simulated files, with the true share of blasts."""
    output:
        sheet="<results>/simulated/samples.tsv",
    log:
        "<logs>/simulated_sheet.log",
    benchmark:
        "<logs>/simulated_sheet.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        simulation=settings.simulation,
        seed=settings.seed,
    script:
        "../scripts/simulated_sheet.py"
