rule search_gates:
    """Search a tube for the gates whose shares differ, and again with the outcome permuted."""
    input:
        unpack(lambda w: clean_events([w.tube])),
        tree=rules.describe.output.tree,
        nodes=rules.describe.output.nodes,
    output:
        searches="<work>/findings/{tube}.npz",
    log:
        "<logs>/search_gates/{tube}.log",
    benchmark:
        "<logs>/search_gates/{tube}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=needs.memory(800 + min(3 * needs.visits, 1200), plus=4, per=plan.pool_megabytes),
        runtime=scaled(20 + needs.contrasts * needs.visits / 20, plus=1, per=plan.pool_megabytes),
    params:
        tubes=lambda w: plan.members(w.tube),
        design=plan.design_to_test,
        seed=settings.seed,
    script:
        "../scripts/search_gates.py"


rule list_findings:
    """List the distinct findings of all tubes, with each file's shares and its Gating-ML."""
    input:
        searches=per_tube(rules.search_gates.output.searches),
        calibrations=per_tube(rules.calibrate.output.calibration),
        notes=clean_events(plan.tubes)["notes"],
        files=sample_files(plan.rows()),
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
        mem_mb=needs.memory(500 + needs.files / 30, plus=20, per=plan.largest_megabytes),
        runtime=scaled(20 + needs.files / 50, plus=needs.files / 100, per=plan.largest_megabytes),
    params:
        tubes=lambda w: list(plan.tube_names.values()),
        files=plan.files(plan.rows()),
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
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        design=plan.design,
        note=plan.notice,
    script:
        "../scripts/plot_findings.py"
