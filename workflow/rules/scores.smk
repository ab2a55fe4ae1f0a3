rule fit:
    """Pool and scale a tube, and fit a method to it without labels."""
    input:
        lambda w: plan.tube_files(w.tube, lof=plan.uses_lof(w.method)),
    output:
        fitted=f"{WORK}/fitted/{{method}}/{{tube}}.npz",
    log:
        f"{LOGS}/fit/{{method}}_{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 30, plan.pool_megabytes, (11, 0.2)),
    params:
        call(
            "features:fit_tube",
            uses="levelgate.cohort.methods.{method}",
            tube=lambda w: plan.tube(w.tube, plan.uses_lof(w.method)),
            method=lambda w: w.method,
            options=lambda w: settings.options(w.method),
            selection=lambda w: plan.selection(w.method),
            most_events=settings.max_fit_events,
        ),
    script:
        "../scripts/stage.py"


rule compute_features:
    """Compute each subject's features, from as many events as the other condition has."""
    input:
        lambda w: plan.tube_files(w.tube, lof=plan.uses_lof(w.method)),
        fitted=rules.fit.output.fitted,
    output:
        features=f"{WORK}/features/{{method}}/{{tube}}.npz",
    log:
        f"{LOGS}/compute_features/{{method}}_{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(1400, 60, plan.pool_megabytes, (11, 2)),
    params:
        call(
            "matched:compute_features",
            uses="levelgate.cohort.methods.{method}",
            tube=lambda w: plan.matched_tube(w.tube, plan.uses_lof(w.method)),
            selection=lambda w: plan.selection(w.method),
        ),
    script:
        "../scripts/stage.py"


rule evaluate:
    """Split the subjects in half again and again, tuning an SVM on one half and scoring the other."""
    input:
        features=per_tube(rules.compute_features.output.features),
    output:
        scores=f"{WORK}/scores/{{method}}.tsv",
        other_splits=f"{WORK}/other_splits/{{method}}.tsv",
        subjects=f"{WORK}/subjects/{{method}}.tsv",
    log:
        f"{LOGS}/evaluate/{{method}}.log",
    conda:
        ENVIRONMENT
    resources:
        **plan.holdout_needs(len(plan.tubes) + 1),
    params:
        call(
            "evaluate:evaluate",
            method=lambda w: w.method,
            tubes=list(plan.names.values()),
            units=lambda w: plan.units,
            svm=settings.svm.model_dump(),
            repeats=settings.repeats,
            seed=settings.seed,
            is_aml_release=settings.thesis.aml_release,
        ),
    script:
        "../scripts/stage.py"


rule concatenate_scores:
    """Put the methods' scores in one table."""
    input:
        parts=expand(rules.evaluate.output.scores, method=settings.scored_methods),
    output:
        table=table("scores"),
    log:
        f"{LOGS}/concatenate/scores.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call("tables:concatenate"),
    script:
        "../scripts/stage.py"


use rule concatenate_scores as concatenate_other_splits with:
    input:
        parts=expand(rules.evaluate.output.other_splits, method=settings.scored_methods),
    output:
        table=table("other_splits"),
    log:
        f"{LOGS}/concatenate/other_splits.log",


rule summarise_scores:
    """Give each method's F1 in brief, and its gain on the baseline."""
    input:
        scores=table("scores"),
    output:
        table=table("summary"),
    log:
        f"{LOGS}/summarise_scores.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call("verdict:summarise", warning=plan.small_class_warning),
    script:
        "../scripts/stage.py"


rule set_beside_chance:
    """Test the classifier, and each nuisance by itself, against shuffled conditions."""
    input:
        plan.tube_files(*plan.tubes),
        plan.simulated(plan.rows()),
        features=per_tube(rules.compute_features.output.features, method=settings.classifier_method),
        scores=expand(rules.evaluate.output.scores, method=settings.classifier_method)[0],
    output:
        table=table("chance"),
    log:
        f"{LOGS}/set_beside_chance.log",
    conda:
        ENVIRONMENT
    resources:
        **plan.holdout_needs(1 + 1600 // settings.repeats),
    params:
        call(
            "chance:set_beside_chance",
            method=settings.classifier_method,
            tubes=lambda w: [plan.tube(tube) for tube in plan.tubes],
            files=lambda w: plan.files(plan.rows()),
            units=lambda w: plan.units,
            svm=settings.svm.model_dump(),
            repeats=settings.repeats,
            seed=settings.seed,
        ),
    script:
        "../scripts/stage.py"


rule headline:
    """Word the answer that a run ends with."""
    input:
        scores=table("scores"),
        other_splits=table("other_splits"),
        chance=table("chance"),
    output:
        headline=f"{WORK}/headline.txt",
    log:
        f"{LOGS}/headline.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call(
            "verdict:write_headline",
            positive=plan.cohort.positive,
            is_simulated=plan.is_simulated,
            warning=plan.small_class_warning,
        ),
    script:
        "../scripts/stage.py"
