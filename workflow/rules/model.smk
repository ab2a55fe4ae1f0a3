FEATURES = per_tube(rules.compute_features.output.features, method=CLASSIFIER)


rule train_model:
    """Store what new subjects need, with a classifier trained on all labelled ones if there is one."""
    input:
        **clean_events(plan.tubes),
        classifiers=per_tube(rules.fit.output.fitted, method=CLASSIFIER) if HAS_CLASSIFIER else [],
        features=FEATURES if HAS_CLASSIFIER else [],
        trees=per_tube(rules.describe.output.tree),
    output:
        model="<results>/model.npz",
    log:
        "<logs>/train_model.log",
    benchmark:
        "<logs>/train_model.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs.holdouts(splits=settings.repeats),
    params:
        tubes=plan.members(*plan.tubes),
        classes=plan.classes_to_train if HAS_CLASSIFIER else None,
        selection=settings.counted(CLASSIFIER),
        lof_k=settings.counted_lof_k(CLASSIFIER),
        svm=settings.svm,
        seed=settings.seed,
        is_simulated=plan.is_simulated,
    script:
        "../scripts/train_model.py"


rule list_subjects:
    """Give each subject's mean held-out score, and how often it was misclassified."""
    input:
        held_out=of_method(rules.evaluate.output.subjects, CLASSIFIER),
        features=FEATURES,
        model=rules.train_model.output.model,
    output:
        table=table("subjects"),
    log:
        "<logs>/list_subjects.log",
    benchmark:
        "<logs>/list_subjects.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.holdouts(splits=settings.repeats),
    params:
        classes=plan.classes_to_train,
        controls=sorted({row.subject for row in plan.rows() if row.control}),
    script:
        "../scripts/list_subjects.py"


rule weigh_populations:
    """Find how far each population moves the classifier's score."""
    input:
        unpack(lambda w: clean_events([w.tube], CLASSIFIER)),
        model=rules.train_model.output.model,
        features=FEATURES,
        types=rules.describe.output.types,
    output:
        table="<work>/evidence/{tube}.tsv",
    log:
        "<logs>/weigh_populations/{tube}.log",
    benchmark:
        "<logs>/weigh_populations/{tube}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(500 + needs.feature_megabytes, plus=20, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.5, per=plan.largest_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        classes=plan.classes_to_train,
    script:
        "../scripts/weigh_populations.py"


use rule join_scores as join_evidence with:
    input:
        parts=per_tube(rules.weigh_populations.output.table),
    output:
        table=table("evidence"),
    log:
        "<logs>/join_evidence.log",
    benchmark:
        "<logs>/join_evidence.tsv"


rule plot_evidence:
    """Colour the events by their population's weight in the score."""
    input:
        evidence=rules.join_evidence.output.table,
        events=per_tube(rules.describe.output.events),
    output:
        **figure("evidence", "Populations"),
    log:
        "<logs>/plot_evidence.log",
    benchmark:
        "<logs>/plot_evidence.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=plan.notice,
    script:
        "../scripts/plot_evidence.py"
