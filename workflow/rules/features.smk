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
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(600, plus=11, per=plan.pool_megabytes),
        runtime=scaled(30, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        method=lambda w: w.method,
        options=lambda w: settings.options(w.method),
        without_state=False,
        selection=lambda w: settings.selection(w.method),
        most_events=settings.max_fit_events,
        seed=settings.seed,
    script:
        "../scripts/fit.py"


use rule fit as fit_without_state with:
    input:
        unpack(lambda w: clean_events([w.tube], settings.population_method)),
    output:
        fitted="<work>/populations/{tube}/fitted.npz",
    log:
        "<logs>/fit_without_state/{tube}.log",
    benchmark:
        "<logs>/fit_without_state/{tube}.tsv"
    params:
        tubes=lambda w: plan.members(w.tube),
        method=settings.population_method,
        options=settings.options(settings.population_method),
        without_state=True,
        selection=settings.selection(settings.population_method),
        most_events=settings.max_fit_events,
        seed=settings.seed,


rule compute_features:
    """Compute each subject's features, from as many events as the other conditions have."""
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
    threads: plan.threads
    resources:
        mem_mb=needs.memory(1400, plus=11, per=plan.threaded_pool_megabytes),
        runtime=scaled(60, plus=2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        classes=plan.classes_to_train,
        selection=lambda w: settings.counted(w.method),
        lof_k=lambda w: settings.counted_lof_k(w.method),
        seed=settings.seed,
    script:
        "../scripts/compute_features.py"
