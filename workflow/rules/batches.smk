rule weigh_batches:
    """Find how much of each marker, and of each population's share, the batch explains."""
    input:
        **clean_events(plan.tubes),
        nodes=per_tube(rules.describe.output.nodes),
    output:
        table=table("batches"),
    log:
        "<logs>/weigh_batches.log",
    benchmark:
        "<logs>/weigh_batches.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        tubes=plan.members(*plan.tubes),
        batches=lambda w: list(map(plan.batches, plan.tubes)),
        controls=lambda w: list(map(plan.controls, plan.tubes)),
    script:
        "../scripts/weigh_batches.py"


rule plot_batches:
    """Draw each of a tube's markers by batch, before and after the alignment."""
    input:
        files=lambda w: sample_files(plan.drawn_rows(w.tube)),
        calibration=rules.calibrate.output.calibration,
        explained=[rules.weigh_batches.output.table] if HAS_BATCHES else [],
    output:
        **figure("batches_{tube}", "Batches", caption="batches"),
    log:
        "<logs>/plot_batches/{tube}.log",
    benchmark:
        "<logs>/plot_batches/{tube}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(1000, plus=16, per=plan.largest_megabytes),
        runtime=scaled(10, plus=0.5, per=plan.largest_megabytes),
    params:
        tube=lambda w: plan.tube_names[w.tube],
        files=lambda w: plan.files(plan.drawn_rows(w.tube)),
        checksums=lambda w: plan.checksums(plan.drawn_rows(w.tube)),
        batches=lambda w: {row.file: row.batch for row in plan.drawn_rows(w.tube)},
        are_controls=lambda w: all(row.control for row in plan.drawn_rows(w.tube)),
        note=plan.notice,
    script:
        "../scripts/plot_batches.py"
