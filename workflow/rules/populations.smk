rule describe:
    """Count, describe and name a tube's populations, on all events."""
    input:
        lambda w: plan.tube_files(w.tube),
        fitted=expand(
            rules.fit.output.fitted, method=settings.population_method, allow_missing=True
        )[0],
    output:
        by_sample=f"{WORK}/populations/{{tube}}_samples.tsv",
        types=f"{WORK}/populations/{{tube}}_types.tsv",
        events=f"{WORK}/populations/{{tube}}_events.tsv",
    log:
        f"{LOGS}/describe/{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 30, plan.largest_megabytes, (12, 0.5)),
    params:
        call("populations:describe_tube", tube=lambda w: plan.tube(w.tube), seed=settings.seed),
    script:
        "../scripts/stage.py"


use rule concatenate_scores as concatenate_population_types with:
    input:
        parts=per_tube(rules.describe.output.types),
    output:
        table=table("population_types"),
    log:
        f"{LOGS}/concatenate/population_types.log",


use rule concatenate_scores as concatenate_population_events with:
    input:
        parts=per_tube(rules.describe.output.events),
    output:
        table=table("population_events"),
    log:
        f"{LOGS}/concatenate/population_events.log",


rule compare_conditions:
    """Test each population for a difference between the conditions."""
    input:
        parts=per_tube(rules.describe.output.by_sample),
    output:
        populations=table("populations"),
        tests=table("differences"),
    log:
        f"{LOGS}/compare_conditions.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700 + len(plan.rows()) / 10, 10),
    params:
        call(
            "differences:compare",
            units=lambda w: plan.units,
            positive=plan.cohort.positive,
            seed=settings.seed,
        ),
    script:
        "../scripts/stage.py"


rule train_model:
    """Train on all labelled subjects, and store what new subjects need."""
    input:
        plan.tube_files(*plan.tubes),
        classifiers=per_tube(rules.fit.output.fitted, method=settings.classifier_method),
        features=rules.set_beside_chance.input.features,
        clusterings=per_tube(rules.fit.output.fitted, method=settings.population_method),
        types=per_tube(rules.describe.output.types),
    output:
        model=f"{OUT}/model.npz",
    log:
        f"{LOGS}/train_model.log",
    conda:
        ENVIRONMENT
    resources:
        **plan.holdout_needs(1),
    params:
        call(
            "model:train_model",
            tubes=lambda w: [plan.tube(tube) for tube in plan.tubes],
            selection=plan.selection(settings.classifier_method),
            lof_k=settings.lof_k if plan.uses_lof(settings.classifier_method) else 0,
            units=lambda w: plan.units,
            svm=settings.svm.model_dump(),
            is_simulated=plan.is_simulated,
        ),
    script:
        "../scripts/stage.py"


rule weigh_populations:
    """Find how far each population moves the classifier's score."""
    input:
        lambda w: plan.tube_files(w.tube, lof=plan.uses_lof(settings.classifier_method)),
        model=rules.train_model.output.model,
        features=rules.train_model.input.features,
        types=rules.describe.output.types,
    output:
        table=f"{WORK}/evidence/{{tube}}.tsv",
    log:
        f"{LOGS}/weigh_populations/{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 30, plan.largest_megabytes, (20, 0.5)),
    params:
        call(
            "evidence:weigh_populations",
            tube=lambda w: plan.tube(w.tube, plan.uses_lof(settings.classifier_method)),
            units=lambda w: plan.units,
        ),
    script:
        "../scripts/stage.py"


use rule concatenate_scores as concatenate_evidence with:
    input:
        parts=per_tube(rules.weigh_populations.output.table),
    output:
        table=table("evidence"),
    log:
        f"{LOGS}/concatenate/evidence.log",


rule export:
    """Write a tube's samples again with a population channel, or with their gates."""
    input:
        lambda w: plan.tube_files(w.tube),
        recipe=rules.calibrate.output.recipe,
        fitted=rules.describe.input.fitted,
    output:
        folder=directory(f"{OUT}/export/{{tube}}"),
    log:
        f"{LOGS}/export/{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 60, plan.largest_megabytes, (20, 0.5)),
    params:
        call(
            "export:export_tube",
            files=lambda w: plan.files(plan.rows(w.tube)),
            export=settings.export.model_dump(),
        ),
    script:
        "../scripts/stage.py"
