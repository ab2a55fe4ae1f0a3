rule calibrate:
    """Fix a tube's channels, transforms and landmarks, from a few of its files."""
    input:
        lambda w: plan.simulated(plan.calibration_rows(w.tube)),
    output:
        recipe=f"{WORK}/calibration/{{tube}}.json",
    log:
        f"{LOGS}/calibrate/{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 10, plan.largest_megabytes, (16, 0.5)),
    params:
        call(
            "samples:make_recipe",
            tube=lambda w: plan.names[w.tube],
            files=lambda w: plan.files(plan.calibration_rows(w.tube)),
            preparation=plan.preparation,
            pinned=lambda w: plan.pinned.get(plan.names[w.tube]),
            side_files=plan.side_files(),
        ),
    script:
        "../scripts/stage.py"


rule prepare:
    """Read, compensate, transform, gate and normalise a batch of files."""
    input:
        lambda w: plan.simulated(plan.rows(w.tube, w.batch)),
        recipe=rules.calibrate.output.recipe,
    output:
        events=f"{WORK}/events/{{tube}}/{{batch}}.f32",
        notes=f"{WORK}/events/{{tube}}/{{batch}}.json",
    log:
        f"{LOGS}/prepare/{{tube}}_{{batch}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 30, plan.largest_megabytes, (16, 0.05)),
    params:
        call("samples:prepare", files=lambda w: plan.files(plan.rows(w.tube, w.batch))),
    script:
        "../scripts/stage.py"


rule score_outliers:
    """Give every event its local outlier factor within its own sample."""
    input:
        events=rules.prepare.output.events,
        notes=rules.prepare.output.notes,
    output:
        scores=f"{WORK}/lof/{{tube}}/{{batch}}.f32",
    log:
        f"{LOGS}/score_outliers/{{tube}}_{{batch}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(1400, 60, plan.largest_megabytes, (16, 2)),
    params:
        call("outliers:score", k=settings.lof_k),
    script:
        "../scripts/stage.py"


rule list_channels:
    """Say what was made of each column of the files, and why."""
    input:
        plan.tube_files(*plan.tubes),
    output:
        table=table("channels"),
    log:
        f"{LOGS}/list_channels.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call("qc:list_channels", tubes=lambda w: [plan.tube(tube) for tube in plan.tubes]),
    script:
        "../scripts/stage.py"


rule gather_calibration:
    """Keep the recipes of all tubes in one file, which a later run can pin."""
    input:
        recipes=per_tube(rules.calibrate.output.recipe),
    output:
        calibration=f"{OUT}/calibration.json",
    log:
        f"{LOGS}/gather_calibration.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call("tables:gather_recipes"),
    script:
        "../scripts/stage.py"
