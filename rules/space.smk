rule space:
    input:
        table("samples"),
    output:
        table("{space}"),
    params:
        recipe=plan.recipe("space", plan.recipes.space),
    log:
        LOGS / "{space}.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.sampling_memory(plan),
        runtime=sizes.growing(10),
    shell:
        "{JOB} {log:q} space {wildcards.space}"


rule given_space:
    output:
        table("{space}"),
    params:
        recipe=plan.given_space_recipe,
    log:
        LOGS / "{space}.log",
    wildcard_constraints:
        space=one_of(plan.given_spaces),
    localrule: True
    shell:
        "{JOB} {log:q} given_space {wildcards.space}"


ruleorder: given_space > space
