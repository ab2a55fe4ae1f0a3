rule compare_conditions:
    """Test each population's shares, and each marker's level within it, under the study's design."""
    input:
        counts=per_tube(rules.describe.output.by_sample),
        parents=per_tube(rules.describe.output.parents),
        markers=per_tube(rules.describe.output.markers),
        nodes=per_tube(rules.describe.output.nodes),
    output:
        differences=table("differences"),
        parent_differences=table("parent_differences"),
        states=table("states"),
    log:
        "<logs>/compare_conditions.log",
    benchmark:
        "<logs>/compare_conditions.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(1200 + len(plan.rows()) / 5),
        runtime=scaled(10 + needs.contrasts * (needs.tubes / 10 + needs.files / 1000)),
    params:
        design=plan.design_to_test,
        seed=settings.seed,
    script:
        "../scripts/compare_conditions.py"


rule plot_differences:
    """Draw each subject's share of the populations that differ most."""
    input:
        differences=rules.compare_conditions.output.differences,
        populations=rules.list_shares.output.populations,
    output:
        **figure("differences", "Abundance"),
    log:
        "<logs>/plot_differences.log",
    benchmark:
        "<logs>/plot_differences.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        design=plan.design,
        note=plan.notice,
    script:
        "../scripts/plot_differences.py"


rule plot_states:
    """Draw each subject's level of the markers that differ most within a population."""
    input:
        states=rules.compare_conditions.output.states,
        markers=rules.compare_conditions.input.markers,
        populations=rules.list_shares.output.populations,
    output:
        **figure("states", "State"),
    log:
        "<logs>/plot_states.log",
    benchmark:
        "<logs>/plot_states.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        design=plan.design,
        note=plan.notice,
    script:
        "../scripts/plot_states.py"
