rule simulate:
    """Write one folder of the simulated cohort as FCS files."""
    input:
        panels=ROOT / "resources/aml_panels.tsv",
    output:
        folder=directory(f"{OUT}/simulated/{{part,part[0-9]+}}"),
    log:
        f"{LOGS}/simulate/{{part}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(400 + settings.simulation.events / 1000, 5 + settings.simulation.events / 10_000),
    params:
        call(
            "simulate:write_files", simulation=settings.simulation.model_dump(), seed=settings.seed
        ),
    script:
        "../scripts/stage.py"


rule simulated_sheet:
    """List the simulated files, with the true share of blasts."""
    output:
        sheet=f"{OUT}/simulated/samples.tsv",
    log:
        f"{LOGS}/simulated_sheet.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call(
            "simulate:write_sheet", simulation=settings.simulation.model_dump(), seed=settings.seed
        ),
    script:
        "../scripts/stage.py"
