FIGURE_5 = settings.figure_5_methods


rule count_kept:
    """Figure 3: the events that LOF keeps in the first tube, for several k."""
    input:
        **clean_events(plan.tubes[:1]),
    output:
        table=table("fig3_lof_retention"),
    log:
        "<logs>/count_kept.log",
    benchmark:
        "<logs>/count_kept.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(600, plus=90, per=plan.largest_megabytes),
        runtime=scaled(60, plus=5, per=plan.largest_megabytes),
    params:
        tubes=plan.members(plan.tubes[0]),
        neighbourhoods=settings.thesis.neighbourhoods,
    script:
        "../scripts/count_kept.py"


rule plot_kept:
    """Draw figure 3."""
    input:
        kept=rules.count_kept.output.table,
    output:
        **figure("fig3_lof_retention", "Thesis"),
    log:
        "<logs>/plot_kept.log",
    benchmark:
        "<logs>/plot_kept.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        tube=lambda w: plan.tube_names[plan.tubes[0]],
        note=plan.notice,
    script:
        "../scripts/plot_kept.py"


rule sweep_kmeans:
    """Figure 4: a tube's F1 for each LOF cutoff and number of clusters."""
    input:
        unpack(lambda w: clean_events([w.tube], lof=True)),
    output:
        table="<work>/sweep/{tube}.tsv",
    log:
        "<logs>/sweep_kmeans/{tube}.log",
    benchmark:
        "<logs>/sweep_kmeans/{tube}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=needs.memory(700, plus=6, per=plan.pool_megabytes),
        runtime=scaled(90, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        counts=settings.thesis.cluster_counts,
        protocol=protocol(settings.thesis.sweep_repeats),
    script:
        "../scripts/sweep_kmeans.py"


use rule join_scores as join_sweep with:
    input:
        parts=per_tube(rules.sweep_kmeans.output.table),
    output:
        table=table("fig4_lof_kmeans"),
    log:
        "<logs>/join_sweep.log",
    benchmark:
        "<logs>/join_sweep.tsv"


rule plot_sweep:
    """Draw figure 4."""
    input:
        sweep=rules.join_sweep.output.table,
    output:
        **figure("fig4_lof_kmeans", "Thesis"),
    log:
        "<logs>/plot_sweep.log",
    benchmark:
        "<logs>/plot_sweep.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=NOTES["fig4"],
    script:
        "../scripts/plot_sweep.py"


use rule join_scores as join_thesis_scores with:
    input:
        parts=expand(rules.evaluate.output.scores, method=FIGURE_5),
    output:
        table=table("fig5_f1"),
    log:
        "<logs>/join_thesis_scores.log",
    benchmark:
        "<logs>/join_thesis_scores.tsv"


use rule plot_scores as plot_thesis_scores with:
    input:
        scores=rules.join_thesis_scores.output.table,
    output:
        **figure("fig5_f1", "Thesis"),
    log:
        "<logs>/plot_thesis_scores.log",
    benchmark:
        "<logs>/plot_thesis_scores.tsv"
    params:
        title="Figure 5. F1 by tube and combined",
        note=NOTES["fig5"],


rule tabulate_tree:
    """List the nodes of the level set tree of the first tube."""
    input:
        **clean_events(plan.tubes[:1], "lstc"),
    output:
        table=table("level_set_tree"),
    log:
        "<logs>/tabulate_tree.log",
    benchmark:
        "<logs>/tabulate_tree.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(600, plus=11, per=plan.pool_megabytes),
        runtime=scaled(30, plus=0.2, per=plan.pool_megabytes),
    params:
        tubes=plan.members(plan.tubes[0]),
        options=settings.options("lstc"),
        selection=settings.selection("lstc"),
        most_events=settings.max_fit_events,
    script:
        "../scripts/tabulate_tree.py"


rule plot_tree:
    """Draw that tree."""
    input:
        nodes=rules.tabulate_tree.output.table,
    output:
        **figure("level_set_tree", "Thesis"),
    log:
        "<logs>/plot_tree.log",
    benchmark:
        "<logs>/plot_tree.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        tube=lambda w: plan.tube_names[plan.tubes[0]],
        note=plan.notice,
    script:
        "../scripts/plot_tree.py"


rule compare_published:
    """Set each published number beside ours."""
    input:
        published=ROOT / "resources/published.tsv",
        splitters=rules.compare_splitters.output.table,
        mise=rules.join_mise.output.table,
        cpu_time=rules.join_cpu_time.output.table,
        retention=rules.count_kept.output.table,
        sweep=rules.join_sweep.output.table,
        scores=rules.join_thesis_scores.output.table,
        other_splits=expand(
            rules.evaluate.output.other_splits,
            method=sorted({*FIGURE_5, *settings.scored_methods}),
        ),
        subjects=rules.list_subjects.input.held_out,
    output:
        table=table("published"),
    log:
        "<logs>/compare_published.log",
    benchmark:
        "<logs>/compare_published.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        comparability=plan.comparability(),
    script:
        "../scripts/compare_published.py"
