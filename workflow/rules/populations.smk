if settings.state_markers:
    POPULATIONS = rules.fit_without_state.output.fitted
else:
    POPULATIONS = of_method(rules.fit.output.fitted, settings.population_method)


rule refit:
    """Seek a tube's clusters again, with another seed and without some of the subjects."""
    input:
        unpack(lambda w: clean_events([w.tube], settings.population_method)),
    output:
        labels="<work>/populations/{tube}/refit{repeat}.npz",
    log:
        "<logs>/refit/{tube}/{repeat}.log",
    benchmark:
        "<logs>/refit/{tube}/{repeat}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=12, per=plan.pool_megabytes),
        runtime=scaled(30, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        method=settings.population_method,
        options=settings.options(settings.population_method),
        selection=settings.selection(settings.population_method),
        most_events=settings.max_fit_events,
        repeats=settings.stability_repeats,
    script:
        "../scripts/refit.py"


REFITS = expand(rules.refit.output, repeat=range(settings.stability_repeats), allow_missing=True)


rule arrange:
    """Arrange a tube's clusters as a named tree, and see how stable each is; or take a stored tree."""
    input:
        unpack(lambda w: clean_events([w.tube])),
        fitted=[] if plan.stored_models else POPULATIONS,
        refits=[] if plan.stored_models else REFITS,
        stored=ancient(declarable(plan.stored_models)),
    output:
        tree="<work>/populations/{tube}/found.npz",
    log:
        "<logs>/arrange/{tube}.log",
    benchmark:
        "<logs>/arrange/{tube}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=12, per=plan.pool_megabytes),
        runtime=scaled(30, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        stored=settings.populations_from,
        stored_checksums=lambda w: plan.inputs.checksums(plan.stored_models),
        seed=settings.seed,
    script:
        "../scripts/arrange.py"


rule tally:
    """Count a chunk's events in each cluster, and take their medians and means."""
    input:
        events=rules.prepare.output.events,
        notes=rules.prepare.output.notes,
        found=rules.arrange.output.tree,
    output:
        tallies="<work>/tallies/{tube}/{chunk}.npz",
    log:
        "<logs>/tally/{tube}/{chunk}.log",
    benchmark:
        "<logs>/tally/{tube}/{chunk}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(500, plus=12, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.05, per=plan.largest_megabytes),
    script:
        "../scripts/tally.py"


rule describe:
    """Apply the analyst's names and divisions, then describe a tube's populations."""
    input:
        unpack(lambda w: clean_events([w.tube])),
        found=rules.arrange.output.tree,
        tallies=lambda w: per_chunk(rules.tally.output.tallies, [w.tube]),
    output:
        tree="<work>/populations/{tube}/tree.npz",
        edits="<work>/populations/{tube}/edits.json",
        by_sample="<work>/populations/{tube}/by_sample.tsv",
        parents="<work>/populations/{tube}/parents.tsv",
        nodes="<work>/populations/{tube}/nodes.tsv",
        types="<work>/populations/{tube}/types.tsv",
        markers="<work>/populations/{tube}/markers.tsv",
        names="<work>/populations/{tube}/names.tsv",
        events="<work>/populations/{tube}/events.tsv",
    log:
        "<logs>/describe/{tube}.log",
    benchmark:
        "<logs>/describe/{tube}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(1000, plus=12, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.5, per=plan.largest_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        names=lambda w: plan.given_names,
        divide=lambda w: settings.divisions,
        batches=lambda w: plan.batches(w.tube) if HAS_BATCHES else None,
        controls=lambda w: plan.controls(w.tube),
        seed=settings.seed,
    script:
        "../scripts/describe.py"


rule list_populations:
    """List the populations, their tree, the names to edit, and those that could not be applied."""
    input:
        types=per_tube(rules.describe.output.types),
        nodes=per_tube(rules.describe.output.nodes),
        names=per_tube(rules.describe.output.names),
        edits=per_tube(rules.describe.output.edits),
        events=per_tube(rules.describe.output.events),
    output:
        types=table("population_types"),
        tree=table("population_tree"),
        events=table("population_events"),
        unapplied=table("unapplied_names"),
        names="<work>/population_names.csv",
    log:
        "<logs>/list_populations.log",
    benchmark:
        "<logs>/list_populations.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        names=lambda w: plan.given_names,
        divide=lambda w: settings.divisions,
    script:
        "../scripts/list_populations.py"


rule list_shares:
    """Put each sample's populations beside what the sheet says of it."""
    input:
        counts=per_tube(rules.describe.output.by_sample),
        parents=per_tube(rules.describe.output.parents),
    output:
        populations=table("populations"),
        parents=table("parents"),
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
        tree=rules.describe.output.tree,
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
    """Draw the tree, with each population's marker levels."""
    input:
        types=rules.list_populations.output.types,
        tree=rules.list_populations.output.tree,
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
