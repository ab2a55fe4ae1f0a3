rule list_channels:
    """Say what was made of each column of the files, and why."""
    input:
        **clean_events(plan.tubes),
    output:
        table=table("channels"),
    log:
        "<logs>/list_channels.log",
    benchmark:
        "<logs>/list_channels.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        tubes=plan.members(*plan.tubes),
    script:
        "../scripts/list_channels.py"


rule control_quality:
    """Count each sample's events, and flag the unusual samples."""
    input:
        **clean_events(plan.tubes, *USED_METHODS),
    output:
        table=table("qc"),
    log:
        "<logs>/control_quality.log",
    benchmark:
        "<logs>/control_quality.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.small_job,
    params:
        tubes=plan.members(*plan.tubes),
        lof_k=settings.lof_k_for(*USED_METHODS),
        lof_cutoff=settings.lof_cutoff,
    script:
        "../scripts/control_quality.py"


rule plot_quality:
    """Draw each sample against the others."""
    input:
        qc=rules.control_quality.output.table,
    output:
        **figure("qc", "Quality"),
    log:
        "<logs>/plot_quality.log",
    benchmark:
        "<logs>/plot_quality.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs.drawing,
    params:
        note=plan.notice,
    script:
        "../scripts/plot_quality.py"


rule plot_acquisition:
    """Draw each file that has a fault of acquisition against time."""
    input:
        notes=clean_events(plan.tubes)["notes"],
    output:
        **figure("acquisition", "Acquisition"),
    log:
        "<logs>/plot_acquisition.log",
    benchmark:
        "<logs>/plot_acquisition.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(700 + needs.files / 2),
        runtime=scaled(10 + needs.files / 100),
    params:
        note=plan.notice,
    script:
        "../scripts/plot_acquisition.py"
