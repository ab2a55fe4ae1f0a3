rule slides_example:
    """Test the features of one of the slides' simulated examples."""
    output:
        grid=table("slides_{example,mixture|t8_2d|t8_3d}"),
        events=f"{WORK}/slides/{{example}}_events.tsv",
    log:
        f"{LOGS}/slides_example/{{example}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 10),
    params:
        call("slides:example", name=lambda w: w.example, seed=settings.seed),
    script:
        "../scripts/stage.py"


rule gate_lymphocytes:
    """Gate the lymphocytes of one sample automatically."""
    input:
        plan.tube_files(*plan.tubes),
    output:
        grid=table("slides_lymphocytes"),
        events=f"{WORK}/slides/lymphocytes_events.tsv",
    log:
        f"{LOGS}/gate_lymphocytes.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 10),
    params:
        call("slides:gate_lymphocytes", tubes=lambda w: [plan.tube(tube) for tube in plan.tubes]),
    script:
        "../scripts/stage.py"


rule scale_space_movie:
    """Follow that sample's regions from small bandwidths to large."""
    input:
        events=rules.gate_lymphocytes.output.events,
    output:
        table=table("slides_scale_space"),
        pictures=[f"{OUT}/figures/slides_scale_space.gif"],
    log:
        f"{LOGS}/scale_space_movie.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 10),
    params:
        call("slides:across_scales", channels=2, note=plan.notice),
    script:
        "../scripts/stage.py"


use rule scale_space_movie as sizer_map with:
    output:
        table=table("slides_sizer"),
        pictures=figures("slides_sizer"),
    log:
        f"{LOGS}/sizer_map.log",
    params:
        call("slides:across_scales", channels=1, note=plan.notice),
