rule fit:
    """Pool and scale a tube, and fit a method to it without labels."""
    input:
        unpack(lambda w: clean_events([w.tube], w.method)),
    output:
        fitted="<work>/fitted/{method}/{tube}.npz",
    log:
        "<logs>/fit/{method}/{tube}.log",
    benchmark:
        "<logs>/fit/{method}/{tube}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=needs.memory(600, plus=11, per=plan.pool_megabytes),
        runtime=scaled(30, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        options=lambda w: settings.options(w.method),
        selection=lambda w: settings.selection(w.method),
        most_events=settings.max_fit_events,
        seed=settings.seed,
    script:
        "../scripts/fit.py"


rule compute_features:
    """Compute each subject's features, from as many events as the other condition has."""
    input:
        unpack(lambda w: clean_events([w.tube], w.method)),
        fitted=rules.fit.output.fitted,
    output:
        features="<work>/features/{method}/{tube}.npz",
    log:
        "<logs>/compute_features/{method}/{tube}.log",
    benchmark:
        "<logs>/compute_features/{method}/{tube}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=needs.memory(1400, plus=11, per=plan.pool_megabytes),
        runtime=scaled(60, plus=2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        design=plan.design,
        selection=lambda w: settings.counted(w.method),
        lof_k=lambda w: settings.counted_lof_k(w.method),
        seed=settings.seed,
    script:
        "../scripts/compute_features.py"
