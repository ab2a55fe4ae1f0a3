rule evaluate:
    """Split the subjects in half again and again, tuning an SVM on one half and scoring the other."""
    input:
        features=per_tube(rules.compute_features.output.features),
    output:
        scores="<work>/scores/{method}.tsv",
        other_splits="<work>/other_splits/{method}.tsv",
        subjects="<work>/subjects/{method}.tsv",
    log:
        "<logs>/evaluate/{method}.log",
    benchmark:
        "<logs>/evaluate/{method}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs.holdouts(splits=(len(plan.tubes) + 1) * settings.repeats),
    params:
        tubes=lambda w: list(plan.tube_names.values()),
        classes=plan.classes_to_train,
        svm=settings.svm,
        repeats=settings.repeats,
        seed=settings.seed,
        is_aml_release=settings.thesis.aml_release,
    script:
        "../scripts/evaluate.py"


rule join_scores:
    """Put the methods' scores in one table."""
    input:
        parts=expand(rules.evaluate.output.scores, method=settings.scored_methods),
    output:
        table=table("scores"),
    log:
        "<logs>/join_scores.log",
    benchmark:
        "<logs>/join_scores.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    script:
        "../scripts/join_tables.py"


use rule join_scores as join_other_splits with:
    input:
        parts=expand(rules.evaluate.output.other_splits, method=settings.scored_methods),
    output:
        table=table("other_splits"),
    log:
        "<logs>/join_other_splits.log",
    benchmark:
        "<logs>/join_other_splits.tsv"


rule summarise_scores:
    """Give each method's F1 in brief, and its gain on the baseline."""
    input:
        scores=rules.join_scores.output.table,
    output:
        table=table("summary"),
    log:
        "<logs>/summarise_scores.log",
    benchmark:
        "<logs>/summarise_scores.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        warning=plan.few_subjects,
    script:
        "../scripts/summarise_scores.py"


rule set_beside_chance:
    """Test the classifier, and each nuisance by itself, against shuffled conditions."""
    input:
        **clean_events(plan.tubes),
        files=sample_files(plan.rows()),
        features=per_tube(rules.compute_features.output.features, method=CLASSIFIER),
        scores=of_method(rules.evaluate.output.scores, CLASSIFIER),
    output:
        table=table("chance"),
    log:
        "<logs>/set_beside_chance.log",
    benchmark:
        "<logs>/set_beside_chance.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs.holdouts(splits=settings.repeats + 1600),
    params:
        tubes=plan.members(*plan.tubes),
        files=plan.files(plan.rows()),
        classes=plan.classes_to_train,
        svm=settings.svm,
        seed=settings.seed,
    script:
        "../scripts/set_beside_chance.py"


rule plot_scores:
    """Draw each method's F1 in each tube."""
    input:
        scores=rules.join_scores.output.table,
    output:
        **figure("methods_f1", "Scores"),
    log:
        "<logs>/plot_scores.log",
    benchmark:
        "<logs>/plot_scores.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        title="All methods, on the same splits",
        note=NOTES["scores"],
    script:
        "../scripts/plot_scores.py"
