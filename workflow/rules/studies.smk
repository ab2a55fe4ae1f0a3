rule run_study:
    """Answer one of the thesis's open questions."""
    input:
        **clean_events(plan.study_tubes, lof=True),
    output:
        table=table("study_{study}"),
    log:
        "<logs>/run_study/{study}.log",
    benchmark:
        "<logs>/run_study/{study}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=needs.memory(700, plus=10, per=plan.pool_megabytes),
        runtime=scaled(240, plus=0.5, per=plan.pool_megabytes),
    params:
        tubes=plan.members(*plan.study_tubes),
        protocol=protocol(settings.studies.repeats),
        lof_cutoff=settings.lof_cutoff,
        kmeans=settings.options("kmeans"),
        lstc=settings.options("lstc"),
        events=settings.studies.mise_events,
        replications=settings.studies.mise_replications,
    script:
        "../scripts/run_study.py"


rule plot_study:
    """Draw that answer."""
    input:
        study=rules.run_study.output.table,
    output:
        **figure("study_{study}", "Studies", caption="study"),
    log:
        "<logs>/plot_study/{study}.log",
    benchmark:
        "<logs>/plot_study/{study}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=plan.notice,
    script:
        "../scripts/plot_study.py"
