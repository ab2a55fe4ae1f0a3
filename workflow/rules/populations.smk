if settings.state_markers:
    POPULATIONS = rules.fit_without_state.output.fitted
else:
    POPULATIONS = of_method(rules.fit.output.fitted, settings.population_method)


rule describe:
    """Count, describe and name a tube's populations, on all events."""
    input:
        unpack(lambda w: clean_events([w.tube])),
        fitted=POPULATIONS,
    output:
        by_sample="<work>/populations/{tube}/by_sample.tsv",
        types="<work>/populations/{tube}/types.tsv",
        markers="<work>/populations/{tube}/markers.tsv",
        events="<work>/populations/{tube}/events.tsv",
    log:
        "<logs>/describe/{tube}.log",
    benchmark:
        "<logs>/describe/{tube}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=12, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.5, per=plan.largest_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        seed=settings.seed,
    script:
        "../scripts/describe.py"


use rule join_scores as join_population_types with:
    input:
        parts=per_tube(rules.describe.output.types),
    output:
        table=table("population_types"),
    log:
        "<logs>/join_population_types.log",
    benchmark:
        "<logs>/join_population_types.tsv"


use rule join_scores as join_population_events with:
    input:
        parts=per_tube(rules.describe.output.events),
    output:
        table=table("population_events"),
    log:
        "<logs>/join_population_events.log",
    benchmark:
        "<logs>/join_population_events.tsv"


rule list_shares:
    """Put each sample's populations beside what the sheet says of it."""
    input:
        counts=per_tube(rules.describe.output.by_sample),
    output:
        populations=table("populations"),
        shares=table("shares"),
    log:
        "<logs>/list_shares.log",
    benchmark:
        "<logs>/list_shares.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700 + len(plan.rows()) / 10),
        runtime=scaled(10),
    params:
        sheet=lambda w: plan.samples.cells(),
    script:
        "../scripts/list_shares.py"


rule export:
    """Write a tube's samples again, beside an index, with a population channel or their gates."""
    input:
        files=lambda w: sample_files(plan.rows(w.tube)),
        calibration=rules.calibrate.output.calibration,
        fitted=rules.describe.input.fitted,
    output:
        listing="<results>/export/{tube}/index.tsv",
    log:
        "<logs>/export/{tube}.log",
    benchmark:
        "<logs>/export/{tube}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(800, plus=20, per=plan.largest_megabytes),
        runtime=scaled(60 + needs.files / 50, plus=needs.files / 100, per=plan.largest_megabytes),
    params:
        tube=lambda w: plan.tube_names[w.tube],
        files=lambda w: plan.files(plan.rows(w.tube)),
        export=settings.export,
    script:
        "../scripts/export.py"


rule plot_heatmap:
    """Draw each population's marker levels."""
    input:
        types=rules.join_population_types.output.table,
    output:
        **figure("heatmap", "Populations"),
    log:
        "<logs>/plot_heatmap.log",
    benchmark:
        "<logs>/plot_heatmap.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=plan.notice,
    script:
        "../scripts/plot_heatmap.py"


rule plot_populations:
    """Draw each of a tube's populations on two channels."""
    input:
        types=rules.describe.output.types,
        events=rules.describe.output.events,
    output:
        **figure("populations_{tube}", "Populations", caption="populations"),
    log:
        "<logs>/plot_populations/{tube}.log",
    benchmark:
        "<logs>/plot_populations/{tube}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        tube=lambda w: plan.tube_names[w.tube],
        note=plan.notice,
    script:
        "../scripts/plot_populations.py"
