THESIS_PLOTS = [
    rules.plot_splitters,
    rules.plot_mise,
    rules.plot_kept,
    rules.plot_sweep,
    rules.plot_thesis_scores,
    rules.plot_tree,
]
PLOTS = [
    rules.plot_scores,
    rules.plot_differences,
    rules.plot_evidence,
    rules.plot_heatmap,
    rules.plot_populations,
    rules.plot_quality,
]
TABLES = [
    rules.summarise_scores.output.table,
    rules.join_other_splits.output.table,
    rules.set_beside_chance.output.table,
    rules.list_subjects.output.table,
    rules.compare_conditions.output.tests,
    rules.control_quality.output.table,
    rules.list_channels.output.table,
]
if settings.thesis.in_all:
    PLOTS += THESIS_PLOTS
    TABLES.append(rules.compare_published.output.table)
PICTURES = pictures_of(PLOTS)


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
        texts={"name": plan.folder.name, "positive": plan.design.positive, "notice": plan.notice},
    script:
        "../scripts/write_report.py"
