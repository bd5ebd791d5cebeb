rule leakage:
    input:
        table("corpus"),
    output:
        table("leakage"),
    params:
        recipe=plan.recipe("leakage", plan.settings.splits),
    log:
        LOGS / "leakage.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(15),
    shell:
        "{JOB} {log:q} leakage"


rule floors:
    input:
        plan.spaces,
        EVALUATED,
    output:
        table("floors"),
    params:
        recipe=plan.recipe("floors", plan.settings.splits),
    log:
        LOGS / "floors.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(15),
    shell:
        "{JOB} {log:q} floors"
