rule calibrate:
    """Fix a tube's channels, transforms and alignment, from a few of its files."""
    input:
        files=lambda w: sample_files(plan.calibration_rows(w.tube) + plan.guiding_rows(w.tube)),
        side_files=ancient(declarable(plan.inputs.side_files())),
    output:
        calibration="<work>/calibration/{tube}.json",
    log:
        "<logs>/calibrate/{tube}.log",
    benchmark:
        "<logs>/calibrate/{tube}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        mem_mb=needs.memory(2500 if plan.guiding else 700, plus=16, per=plan.threaded_megabytes),
        runtime=scaled(10, plus=0.5, per=plan.largest_megabytes),
    params:
        tube=lambda w: plan.tube_names[w.tube],
        files=lambda w: plan.files(plan.calibration_rows(w.tube)),
        checksums=lambda w: plan.checksums(
            plan.calibration_rows(w.tube) + plan.guiding_rows(w.tube)
        ),
        guides=lambda w: plan.guides(w.tube),
        side_checksums=lambda w: plan.inputs.checksums(plan.inputs.side_files()),
        preparation=settings.preparation(),
        pinned=lambda w: plan.pinned.get(plan.tube_names[w.tube]),
    script:
        "../scripts/calibrate.py"


rule prepare:
    """Read, compensate, transform, gate and normalise a chunk of files."""
    input:
        files=lambda w: sample_files(plan.rows(w.tube, w.chunk)),
        calibration=rules.calibrate.output.calibration,
    output:
        events="<work>/events/{tube}/{chunk}.f32",
        notes="<work>/events/{tube}/{chunk}.json",
    log:
        "<logs>/prepare/{tube}/{chunk}.log",
    benchmark:
        "<logs>/prepare/{tube}/{chunk}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=16, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.05, per=plan.largest_megabytes),
    params:
        files=lambda w: plan.files(plan.rows(w.tube, w.chunk)),
        batches=lambda w: [one.batch for one in plan.files(plan.rows(w.tube, w.chunk)).values()],
        checksums=lambda w: plan.checksums(plan.rows(w.tube, w.chunk)),
    script:
        "../scripts/prepare.py"


rule score_outliers:
    """Give every event its local outlier factor within its own sample."""
    input:
        events=rules.prepare.output.events,
        notes=rules.prepare.output.notes,
    output:
        lof="<work>/lof/{tube}/{chunk}.f32",
    log:
        "<logs>/score_outliers/{tube}/{chunk}.log",
    benchmark:
        "<logs>/score_outliers/{tube}/{chunk}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(1400, plus=16, per=plan.largest_megabytes),
        runtime=scaled(60, plus=2, per=plan.largest_megabytes),
    params:
        k=settings.lof_k,
    script:
        "../scripts/score_outliers.py"


rule gather_calibration:
    """Keep the calibrations of all tubes in one file, which a later run can pin."""
    input:
        calibrations=per_tube(rules.calibrate.output.calibration),
    output:
        calibration="<results>/calibration.json",
    log:
        "<logs>/gather_calibration.log",
    benchmark:
        "<logs>/gather_calibration.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        tubes=lambda w: list(plan.tube_names.values()),
    script:
        "../scripts/gather_calibration.py"
