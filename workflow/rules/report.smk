USES_LOF = plan.uses_lof(*settings.scored_methods, settings.population_method)
REPORT_SECTIONS = ["Scores", "Populations", "Quality", *["Thesis"] * settings.thesis.in_all]
REPORT_FIGURES = [name for name, entry in FIGURES.items() if entry.section in REPORT_SECTIONS]
REPORT_TABLES = ["summary", "other_splits", "subjects", "differences", "qc", "channels", "chance"]
REPORT_TABLES += ["published"] * settings.thesis.in_all


rule control_quality:
    """Count each sample's events, and flag the unusual samples."""
    input:
        plan.tube_files(*plan.tubes, lof=USES_LOF),
    output:
        table=table("qc"),
    log:
        f"{LOGS}/control_quality.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call(
            "qc:control_quality",
            tubes=lambda w: [plan.tube(tube, USES_LOF) for tube in plan.tubes],
            lof=[settings.lof_k, settings.lof_cutoff] if USES_LOF else None,
        ),
    script:
        "../scripts/stage.py"


rule list_subjects:
    """Give each subject's mean held-out score, and how often it was misclassified."""
    input:
        held_out=expand(rules.evaluate.output.subjects, method=settings.classifier_method)[0],
        features=rules.train_model.input.features,
        model=rules.train_model.output.model,
    output:
        table=table("subjects"),
    log:
        f"{LOGS}/list_subjects.log",
    conda:
        ENVIRONMENT
    resources:
        **plan.holdout_needs(1),
    params:
        call("subjects:list_subjects", units=lambda w: plan.units),
    script:
        "../scripts/stage.py"


rule write_report:
    """Put the answer, the figures and the tables on one offline page."""
    input:
        per_tube(rules.calibrate.output.recipe),
        headline=rules.headline.output.headline,
        tables=[table(name) for name in REPORT_TABLES],
        pictures=[f"{OUT}/figures/{name}.png" for name in REPORT_FIGURES],
    output:
        page=report(f"{OUT}/report.html", category="Report"),
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 10),
    params:
        call(
            "report:write_report",
            name=plan.folder.name,
            settings=settings.model_dump(mode="json"),
            positive=plan.cohort.positive,
            notice=plan.notice,
            recipes={name: plan.tube(tube)["recipe"] for tube, name in plan.names.items()},
            figures=[{"name": name, **vars(FIGURES[name])} for name in REPORT_FIGURES],
        ),
    script:
        "../scripts/stage.py"
