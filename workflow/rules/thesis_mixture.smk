rule compare_splitters:
    """Figure 1: run Nelder-Mead at every cut of one naive run."""
    output:
        table=table("fig1_splitters"),
    log:
        "<logs>/compare_splitters.log",
    benchmark:
        "<logs>/compare_splitters.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        events=settings.thesis.splitter_events,
        seed=settings.seed,
    script:
        "../scripts/compare_splitters.py"


rule plot_splitters:
    """Draw figure 1."""
    input:
        cuts=rules.compare_splitters.output.table,
    output:
        **figure("fig1_splitters", "Thesis"),
    log:
        "<logs>/plot_splitters.log",
    benchmark:
        "<logs>/plot_splitters.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=NOTES["fig1"],
    script:
        "../scripts/plot_splitters.py"


rule measure_mise:
    """Figure 2: the error and time of each search at one sample size."""
    output:
        mise="<work>/mise/{n,[0-9]+}.tsv",
        cpu_time="<work>/cpu_time/{n,[0-9]+}.tsv",
    log:
        "<logs>/measure_mise/{n}.log",
    benchmark:
        "<logs>/measure_mise/{n}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(600),
        runtime=scaled(30),
    params:
        replications=settings.thesis.mise_replications,
        seed=settings.seed,
    script:
        "../scripts/measure_mise.py"


use rule join_scores as join_mise with:
    input:
        parts=expand(rules.measure_mise.output.mise, n=settings.thesis.mise_sizes),
    output:
        table=table("fig2_mise"),
    log:
        "<logs>/join_mise.log",
    benchmark:
        "<logs>/join_mise.tsv"


use rule join_scores as join_cpu_time with:
    input:
        parts=expand(rules.measure_mise.output.cpu_time, n=settings.thesis.mise_sizes),
    output:
        table=table("fig2_cpu_time"),
    log:
        "<logs>/join_cpu_time.log",
    benchmark:
        "<logs>/join_cpu_time.tsv"


rule plot_mise:
    """Draw figure 2."""
    input:
        mise=rules.join_mise.output.table,
        cpu_time=rules.join_cpu_time.output.table,
    output:
        **figure("fig2_mise", "Thesis"),
    log:
        "<logs>/plot_mise.log",
    benchmark:
        "<logs>/plot_mise.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=NOTES["fig2"],
    script:
        "../scripts/plot_mise.py"
