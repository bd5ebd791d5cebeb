rule constraints:
    output:
        RUN / "world" / "constraints.smt2",
    params:
        recipe=plan.recipe("constraints", plan.recipes.constraints),
    log:
        LOGS / "constraints.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(1000),
        runtime=sizes.growing(5),
    shell:
        "{JOB} {log:q} constraints"


rule samples:
    input:
        rules.constraints.output,
    output:
        situations=table("situations"),
        samples=table("samples"),
        diagnostics=table("diagnostics"),
    params:
        recipe=plan.recipe("samples", plan.recipes.samples),
    log:
        LOGS / "samples.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.sampling_memory(plan),
        runtime=sizes.growing(20),
    shell:
        "{JOB} {log:q} samples"
