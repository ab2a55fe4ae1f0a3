THESIS_PLOTS = [
    rules.plot_splitters,
    rules.plot_mise,
    rules.plot_kept,
    rules.plot_sweep,
    rules.plot_thesis_scores,
    rules.plot_tree,
]
# What the report shows, and what the headline is worded from, so far as the design allows.
PLOTS = [rules.plot_heatmap, rules.plot_populations, rules.plot_quality]
TABLES = [
    rules.list_populations.output.tree,
    rules.control_quality.output.table,
    rules.list_channels.output.table,
]
ANSWERS = [rules.list_populations.output.types, rules.list_populations.output.unapplied]
ANSWERS.append(rules.control_quality.output.table)
if settings.clean_acquisition:
    PLOTS.append(rules.plot_acquisition)
if HAS_BATCHES or settings.normalisation != "none":
    PLOTS.append(rules.plot_batches)
if HAS_BATCHES:
    TABLES.append(rules.weigh_batches.output.table)
    ANSWERS.append(rules.weigh_batches.output.table)
if HAS_TESTS:
    PLOTS += [rules.plot_findings, rules.plot_differences, rules.plot_states]
    TESTS = [rules.list_findings.output.findings, *rules.compare_conditions.output]
    TABLES += TESTS
    ANSWERS += TESTS
if HAS_CLASSIFIER:
    CHECKS = [rules.join_other_splits.output.table, rules.set_beside_chance.output.table]
    PLOTS += [rules.plot_scores, rules.plot_evidence]
    TABLES += [*CHECKS, rules.summarise_scores.output.table, rules.list_subjects.output.table]
    ANSWERS += [*CHECKS, rules.join_scores.output.table]
if HAS_CLASSIFIER and settings.thesis.in_all:
    PLOTS += THESIS_PLOTS
    TABLES.append(rules.compare_published.output.table)
PICTURES = pictures_of(PLOTS)


rule headline:
    """Word the answer that a run ends with."""
    input:
        tables=ANSWERS,
    output:
        headline="<results>/headline.txt",
    log:
        "<logs>/headline.log",
    benchmark:
        "<logs>/headline.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        study={
            "design": plan.design,
            "classes": plan.classes,
            "why_no_classifier": plan.why_no_classifier,
            "few_subjects": plan.few_subjects,
            "is_simulated": plan.is_simulated,
            "aligned_through": plan.aligned_through,
        },
    script:
        "../scripts/headline.py"


rule write_report:
    """Put the answer, the figures and the tables on one offline page."""
    input:
        calibrations=per_tube(rules.calibrate.output.calibration),
        headline=rules.headline.output.headline,
        tables=TABLES,
        pictures=list(PICTURES),
        captions=[shown.caption.get_path_or_uri(secret_free=True) for shown in PICTURES.values()],
    output:
        page=report("<results>/report.html", category="Report"),
    log:
        "<logs>/write_report.log",
    benchmark:
        "<logs>/write_report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(500 + 15 * needs.tubes + needs.files / 30),
        runtime=scaled(10),
    params:
        tubes=lambda w: list(plan.tube_names.values()),
        sections=[shown.category for shown in PICTURES.values()],
        settings=settings,
        texts={
            "name": plan.folder.name,
            "classes": plan.classes.names,
            "notice": plan.notice,
            "aligned_through": plan.aligned_through,
        },
        design=plan.design,
    script:
        "../scripts/write_report.py"
