rule slides_example:
    """Test the features of one of the slides' simulated examples."""
    output:
        grid=table("slides_{example}"),
        events="<work>/slides/{example}_events.tsv",
    log:
        "<logs>/slides_example/{example}.log",
    benchmark:
        "<logs>/slides_example/{example}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(800),
        runtime=scaled(10),
    params:
        seed=settings.seed,
    script:
        "../scripts/slides_example.py"


rule plot_example:
    """Draw those features."""
    input:
        grid=rules.slides_example.output.grid,
        events=rules.slides_example.output.events,
    output:
        **figure("slides_{example}", "Slides", caption="significance"),
    log:
        "<logs>/plot_example/{example}.log",
    benchmark:
        "<logs>/plot_example/{example}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    script:
        "../scripts/plot_example.py"


rule gate_lymphocytes:
    """Gate the lymphocytes of one sample automatically."""
    input:
        **clean_events(plan.tubes),
    output:
        grid=table("slides_lymphocytes"),
        events="<work>/slides/lymphocytes_events.tsv",
    log:
        "<logs>/gate_lymphocytes.log",
    benchmark:
        "<logs>/gate_lymphocytes.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(800),
        runtime=scaled(10),
    params:
        tubes=plan.members(*plan.tubes),
    script:
        "../scripts/gate_lymphocytes.py"


rule plot_lymphocytes:
    """Draw that gate."""
    input:
        grid=rules.gate_lymphocytes.output.grid,
        events=rules.gate_lymphocytes.output.events,
    output:
        **figure("slides_lymphocytes", "Slides", caption="significance"),
    log:
        "<logs>/plot_lymphocytes.log",
    benchmark:
        "<logs>/plot_lymphocytes.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=plan.notice,
    script:
        "../scripts/plot_lymphocytes.py"


rule scale_space_movie:
    """Follow that sample's regions from small bandwidths to large."""
    input:
        events=rules.gate_lymphocytes.output.events,
    output:
        table=table("slides_scale_space"),
        pictures=["<results>/figures/slides_scale_space.gif"],
    log:
        "<logs>/scale_space_movie.log",
    benchmark:
        "<logs>/scale_space_movie.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(800),
        runtime=scaled(10),
    params:
        channels=2,
        note=plan.notice,
    script:
        "../scripts/scale_space.py"


use rule scale_space_movie as sizer_map with:
    output:
        table=table("slides_sizer"),
        pictures=multiext("<results>/figures/slides_sizer", ".pdf", ".png"),
    log:
        "<logs>/sizer_map.log",
    benchmark:
        "<logs>/sizer_map.tsv"
    params:
        channels=1,
        note=plan.notice,
