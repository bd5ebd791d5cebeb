# Training reads the corpus alone, so a change to the competitors retrains nothing.
rule corpus:
    input:
        rules.constraints.output,
    output:
        table("corpus"),
    params:
        recipe=plan.recipe("corpus", plan.recipes.corpus, plan.recipes.language.world.file.pooled_roles),
    log:
        LOGS / "corpus.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(10),
    shell:
        "{JOB} {log:q} corpus"


rule competitors:
    input:
        table("corpus"),
    output:
        table("sentences"),
        table("competitors"),
    params:
        recipe=plan.recipe("competitors", plan.recipes.competitors),
    log:
        LOGS / "competitors.log",
    priority: 2  # its faults should show before hours of training
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(10),
    shell:
        "{JOB} {log:q} competitors"


EVALUATED = rules.competitors.output
