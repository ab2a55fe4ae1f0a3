rule compare_splitters:
    """Figure 1: run Nelder-Mead at every cut of one naive run."""
    output:
        table=table("fig1_splitters"),
    log:
        f"{LOGS}/compare_splitters.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call(
            "mixture_figures:compare_splitters",
            n=settings.thesis.splitter_events,
            seed=settings.seed,
        ),
    script:
        "../scripts/stage.py"


rule measure_mise:
    """Figure 2: the error and time of each search at one sample size."""
    output:
        mise=f"{WORK}/mise/{{n,[0-9]+}}.tsv",
        cpu_time=f"{WORK}/cpu_time/{{n,[0-9]+}}.tsv",
    log:
        f"{LOGS}/measure_mise/{{n}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 30),
    params:
        call(
            "mixture_figures:measure_mise",
            n=lambda w: int(w.n),
            replications=settings.thesis.mise_replications,
            seed=settings.seed,
        ),
    script:
        "../scripts/stage.py"


use rule concatenate_scores as concatenate_mise with:
    input:
        parts=expand(rules.measure_mise.output.mise, n=settings.thesis.mise_sizes),
    output:
        table=table("fig2_mise"),
    log:
        f"{LOGS}/concatenate/mise.log",


use rule concatenate_scores as concatenate_cpu_time with:
    input:
        parts=expand(rules.measure_mise.output.cpu_time, n=settings.thesis.mise_sizes),
    output:
        table=table("fig2_cpu_time"),
    log:
        f"{LOGS}/concatenate/cpu_time.log",


rule count_kept:
    """Figure 3: the events that LOF keeps in the first tube, for several k."""
    input:
        plan.tube_files(plan.tubes[0]),
    output:
        table=table("fig3_lof_retention"),
    log:
        f"{LOGS}/count_kept.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 60, plan.largest_megabytes, (90, 5)),
    params:
        call(
            "lof_figures:count_kept",
            tube=lambda w: plan.tube(plan.tubes[0]),
            ks=settings.thesis.neighbourhoods,
        ),
    script:
        "../scripts/stage.py"


rule sweep_kmeans:
    """Figure 4: a tube's F1 for each LOF cutoff and number of clusters."""
    input:
        lambda w: plan.tube_files(w.tube, lof=True),
    output:
        table=f"{WORK}/sweep/{{tube}}.tsv",
    log:
        f"{LOGS}/sweep_kmeans/{{tube}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 90, plan.pool_megabytes, (6, 0.2)),
    params:
        call(
            "lof_figures:sweep_kmeans",
            uses="levelgate.cohort.methods.kmeans",
            tube=lambda w: plan.matched_tube(w.tube, lof=True),
            counts=settings.thesis.cluster_counts,
            protocol=lambda w: plan.protocol(settings.thesis.sweep_repeats),
        ),
    script:
        "../scripts/stage.py"


use rule concatenate_scores as concatenate_sweep with:
    input:
        parts=per_tube(rules.sweep_kmeans.output.table),
    output:
        table=table("fig4_lof_kmeans"),
    log:
        f"{LOGS}/concatenate/sweep.log",


rule tabulate_tree:
    """The level set tree of the first tube, for its pictures."""
    input:
        plan.tube_files(plan.tubes[0], lof=plan.uses_lof("lstc")),
    output:
        table=table("level_set_tree"),
    log:
        f"{LOGS}/tabulate_tree.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 30, plan.pool_megabytes, (11, 0.2)),
    params:
        call(
            "tree:tabulate_tree",
            tube=lambda w: plan.tube(plan.tubes[0], plan.uses_lof("lstc")),
            options=settings.options("lstc"),
            selection=plan.selection("lstc"),
            most_events=settings.max_fit_events,
        ),
    script:
        "../scripts/stage.py"


rule compare_published:
    """Set each published number beside ours."""
    input:
        published=ROOT / "resources/published.tsv",
        results=[
            *map(
                table,
                [
                    "fig1_splitters",
                    "fig2_mise",
                    "fig2_cpu_time",
                    "fig3_lof_retention",
                    "fig4_lof_kmeans",
                    "scores",
                    "other_splits",
                ],
            ),
            *expand(rules.evaluate.output.subjects, method=settings.classifier_method),
        ],
    output:
        table=table("published"),
    log:
        f"{LOGS}/compare_published.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        call("published:compare", likeness=plan.likeness()),
    script:
        "../scripts/stage.py"


rule run_study:
    """Answer one of the thesis's open questions."""
    input:
        plan.tube_files(*plan.study_tubes, lof=True),
    output:
        table=table("study_{study,[a-z_]+}"),
    log:
        f"{LOGS}/run_study/{{study}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(700, 240, plan.pool_megabytes, (10, 0.5)),
    params:
        call(
            "studies:run_study",
            uses="levelgate.cohort.methods.kmeans levelgate.cohort.methods.lstc",
            study=lambda w: w.study,
            tubes=lambda w: [plan.matched_tube(tube, lof=True) for tube in plan.study_tubes],
            protocol=lambda w: plan.protocol(settings.studies.repeats),
            options={
                "cutoff": settings.lof_cutoff,
                "kmeans": settings.options("kmeans"),
                "lstc": settings.options("lstc"),
                "n": settings.studies.mise_events,
                "replications": settings.studies.mise_replications,
            },
        ),
    script:
        "../scripts/stage.py"
