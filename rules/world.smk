# Before all else: records the settings, and clears away the results of other settings.
rule start:
    output:
        config=plan.paths.config,
    params:
        job=job("start"),
    log:
        LOGS / "start.log",
    localrule: True
    shell:
        "{params.job} --log {log:q} --config {output.config:q}"


rule constraints:
    input:
        started=started("constraints"),
    output:
        constraints=plan.paths.constraints,
    params:
        job=job("constraints"),
    log:
        LOGS / "constraints.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(1000),
        runtime=sizes.growing(5),
    shell:
        "{params.job} --log {log:q} --constraints {output.constraints:q}"


rule samples:
    input:
        constraints=ancient(plan.paths.constraints),
        started=started("samples"),
    output:
        situations=table("situations"),
        samples=table("samples"),
        diagnostics=table("diagnostics"),
    params:
        job=job("samples"),
    log:
        LOGS / "samples.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.sampling_memory(plan),
        runtime=sizes.growing(20),
    shell:
        "{params.job} --log {log:q}"
        " --situations {output.situations:q} --samples {output.samples:q}"
        " --diagnostics {output.diagnostics:q}"
