rule draw_gates:
    """Draw the gates to be tried in a tube, on its pooled events."""
    input:
        unpack(lambda w: clean_events([w.tube])),
    output:
        drawn="<work>/gates/{tube}.npz",
    log:
        "<logs>/draw_gates/{tube}.log",
    benchmark:
        "<logs>/draw_gates/{tube}.tsv"
    priority: 2 * AWAITED
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=4, per=plan.pool_megabytes),
        runtime=scaled(20),
    params:
        tubes=lambda w: plan.members(w.tube),
        seed=settings.seed,
    script:
        "../scripts/draw_gates.py"


rule search_gates:
    """Search a tube for the gates whose shares differ, and again with the outcome permuted."""
    input:
        unpack(lambda w: clean_events([w.tube])),
        drawn=rules.draw_gates.output.drawn,
        tree=rules.describe.output.tree,
        nodes=rules.describe.output.nodes,
    output:
        searches="<work>/findings/{tube}.npz",
    log:
        "<logs>/search_gates/{tube}.log",
    benchmark:
        "<logs>/search_gates/{tube}.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        mem_mb=needs.memory(
            800 + min(3 * needs.visits, 1200), plus=4, per=plan.threaded_pool_megabytes
        ),
        runtime=scaled(20 + needs.contrasts * needs.visits / 20, plus=1, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        design=plan.design_to_test,
        seed=settings.seed,
    script:
        "../scripts/search_gates.py"


rule outline_files:
    """Note each file's compensation and cleanup gates, on which its findings are drawn."""
    input:
        files=lambda w: sample_files(plan.rows(w.tube, w.chunk)),
        calibration=rules.calibrate.output.calibration,
        notes=rules.prepare.output.notes,
    output:
        outlines="<work>/outlines/{tube}/{chunk}.npz",
    log:
        "<logs>/outline_files/{tube}/{chunk}.log",
    benchmark:
        "<logs>/outline_files/{tube}/{chunk}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700, plus=20, per=plan.largest_megabytes),
        runtime=scaled(30, plus=0.5, per=plan.largest_megabytes),
    params:
        files=lambda w: plan.files(plan.rows(w.tube, w.chunk)),
    script:
        "../scripts/outline_files.py"


rule list_findings:
    """List the distinct findings of all tubes, with each file's shares and its Gating-ML."""
    input:
        searches=per_tube(rules.search_gates.output.searches),
        outlines=per_chunk(rules.outline_files.output.outlines, plan.tubes),
    output:
        findings=table("findings"),
        shares=table("finding_shares"),
        listing="<results>/finding_gates/index.tsv",
    log:
        "<logs>/list_findings.log",
    benchmark:
        "<logs>/list_findings.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(500 + needs.files / 4),
        runtime=scaled(20 + needs.files / 500),
    params:
        tubes=lambda w: list(plan.tube_names.values()),
        design=plan.design,
    script:
        "../scripts/list_findings.py"


rule plot_findings:
    """Draw each finding's gate on both sides of the outcome, beside the subjects' shares."""
    input:
        searches=rules.list_findings.input.searches,
    output:
        **figure("findings", "Gates"),
    log:
        "<logs>/plot_findings.log",
    benchmark:
        "<logs>/plot_findings.tsv"
    priority: AWAITED
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        design=plan.design,
        note=plan.notice,
    script:
        "../scripts/plot_findings.py"
