rule draw:
    """Draw a figure from its tables, as PDF and PNG."""
    input:
        tables=lambda w: [f"{OUT}/{path}" for path in FIGURES[w.figure].tables],
    output:
        pdf=f"{OUT}/figures/{{figure}}.pdf",
        png=report(
            f"{OUT}/figures/{{figure}}.png",
            caption="../report/figure.rst",
            category=lambda w: FIGURES[w.figure].section,
            labels=lambda w: {"figure": FIGURES[w.figure].title},
        ),
    log:
        f"{LOGS}/draw/{{figure}}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(1000, 10),
    params:
        call(
            "draw:draw",
            function=lambda w: FIGURES[w.figure].function,
            options=lambda w: FIGURES[w.figure].options,
            title=lambda w: FIGURES[w.figure].title,
            note=lambda w: FIGURES[w.figure].note,
            caption=lambda w: FIGURES[w.figure].caption,
        ),
    script:
        "../scripts/stage.py"
