MODEL = plan.paths.model("{model}")

if plan.settings.uses_released_models:
    for architecture in plan.settings.architectures:

        rule:
            name:
                "released_" + re.sub(r"\W", "_", architecture)
            input:
                table("space"),
                EVALUATED,
            output:
                plan.model_files("checkpoint.pt", architecture),
                plan.model_files("history.parquet", architecture),
                plan.model_files("scores.parquet", architecture),
            params:
                recipe=plan.release_recipe(architecture),
                architecture=architecture,
            log:
                LOGS / f"released_{architecture}.log",
            resources:
                mem_mb=sizes.growing(2000),
                runtime=sizes.growing(10),
            shell:
                "{JOB} {log:q} released_models {params.architecture:q}"

else:

    rule train:
        input:
            table("corpus"),
            plan.space_of,
        output:
            MODEL / "checkpoint.pt",
            MODEL / "history.parquet",
        params:
            recipe=plan.of_model(plan.training_recipe),
        log:
            LOGS / "train" / "{model}.log",
        wildcard_constraints:
            model=one_of(plan.to_train),
        threads: 1
        resources:
            mem_mb=sizes.training_memory(plan),
            runtime=sizes.training_minutes(plan),
            **sizes.gpu_request(plan),
        shell:
            "{JOB} {log:q} train {wildcards.model:q} {params.recipe}"

    rule score:
        input:
            MODEL / "checkpoint.pt",
            plan.space_of,
            EVALUATED,
        output:
            MODEL / "scores.parquet",
        params:
            recipe=plan.recipe("score"),
        log:
            LOGS / "score" / "{model}.log",
        priority: 1
        group:
            "score"
        resources:
            mem_mb=sizes.growing(1000),
            runtime=sizes.growing(5),
        shell:
            "{JOB} {log:q} score {wildcards.model:q}"


rule scores:
    input:
        plan.model_files("scores.parquet"),
        plan.spaces,
        EVALUATED,
    output:
        table("scores"),
    params:
        recipe=plan.gather_recipe,
    log:
        LOGS / "scores.log",
    localrule: True
    shell:
        "{JOB} {log:q} gather scores"


rule histories:
    input:
        plan.model_files("history.parquet"),
    output:
        table("histories"),
    params:
        recipe=plan.gather_recipe,
    log:
        LOGS / "histories.log",
    localrule: True
    shell:
        "{JOB} {log:q} gather histories"


# The archive is no output, because Snakemake would delete it before adding to it.
rule archive:
    input:
        table("scores"),
        table("histories"),
        plan.spaces,
    log:
        LOGS / "archive.log",
    localrule: True
    shell:
        "{JOB} {log:q} archive"
