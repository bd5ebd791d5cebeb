MODEL = plan.paths.model("{model}")

if plan.settings.uses_released_models:
    for architecture in plan.settings.architectures:

        rule:
            name:
                "released_" + re.sub(r"\W", "_", architecture)
            input:
                space=ancient(table("space")),
                sentences=ancient(table("sentences")),
                competitors=ancient(table("competitors")),
                started=started(f"released_models {architecture}"),
            output:
                checkpoints=plan.model_files("checkpoint.pt", architecture),
                histories=plan.model_files("history.parquet", architecture),
                scores=plan.model_files("scores.parquet", architecture),
            params:
                job=job(f"released_models {architecture}"),
            log:
                LOGS / f"released_{architecture}.log",
            resources:
                mem_mb=sizes.growing(2000),
                runtime=sizes.growing(10),
            shell:
                "{params.job} --log {log:q}"
                " --space {input.space:q} --sentences {input.sentences:q}"
                " --competitors {input.competitors:q}"
                " --checkpoints {output.checkpoints:q} --histories {output.histories:q}"
                " --scores {output.scores:q}"


# Only its own identity decides whether a model is trained, and not that an input was made again.
rule train:
    input:
        corpus=ancient(table("corpus")),
        space=ancient(space_of),
        fidelity=ancient(table("fidelity")),  # its warnings should come before hours of training
        started=started("train {model}"),
    output:
        checkpoint=MODEL / "checkpoint.pt",
        history=MODEL / "history.parquet",
    params:
        job=job("train {model}"),
    log:
        LOGS / "train" / "{model}.log",
    benchmark:
        str(RUN / "benchmarks" / "{model}.tsv")
    wildcard_constraints:
        model=one_of(set(plan.to_train) - set(launch.shelved)),
    threads: 1
    resources:
        mem_mb=sizes.training_memory(plan),
        runtime=sizes.training_minutes(plan),
        **sizes.gpu_request(plan),
    shell:
        "{params.job} --log {log:q}"
        " --corpus {input.corpus:q} --space {input.space:q}"
        " --checkpoint {output.checkpoint:q} --history {output.history:q}"


# For a model that this run has trained before.
rule restore:
    input:
        started=started("train {model}"),
    output:
        checkpoint=MODEL / "checkpoint.pt",
        history=MODEL / "history.parquet",
    params:
        shelf=shelf_of,
    log:
        LOGS / "restore" / "{model}.log",
    wildcard_constraints:
        model=one_of(launch.shelved),
    localrule: True
    shell:
        "cp {params.shelf:q}/checkpoint.pt {output.checkpoint:q} 2> {log:q} &&"
        " cp {params.shelf:q}/history.parquet {output.history:q} 2> {log:q}"


rule score:
    input:
        checkpoint=ancient(MODEL / "checkpoint.pt"),
        history=ancient(MODEL / "history.parquet"),
        space=ancient(space_of),
        sentences=ancient(table("sentences")),
        competitors=ancient(table("competitors")),
        started=started("score {model}"),
    output:
        scores=MODEL / "scores.parquet",
    params:
        job=job("score {model}"),
    log:
        LOGS / "score" / "{model}.log",
    wildcard_constraints:
        model=one_of(plan.to_train),
    priority: 1
    group:
        "score"
    resources:
        mem_mb=sizes.growing(1000),
        runtime=sizes.growing(5),
    shell:
        "{params.job} --log {log:q}"
        " --checkpoint {input.checkpoint:q} --history {input.history:q}"
        " --space {input.space:q} --sentences {input.sentences:q}"
        " --competitors {input.competitors:q}"
        " --scores {output.scores:q}"


rule gather_scores:
    input:
        own=ancient(plan.model_files("scores.parquet")),
        spaces=ancient(plan.spaces),
        sentences=ancient(table("sentences")),
        competitors=ancient(table("competitors")),
        histories=ancient(table("histories")),  # it warns of models that have not learnt
        started=started("gather_scores"),
    output:
        scores=table("scores"),
    params:
        job=job("gather_scores"),
    log:
        LOGS / "scores.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --own {input.own:q} --spaces {input.spaces:q} --sentences {input.sentences:q}"
        " --competitors {input.competitors:q}"
        " --scores {output.scores:q}"


rule histories:
    input:
        own=ancient(plan.model_files("history.parquet")),
        corpus=ancient(table("corpus")),
        spaces=ancient(plan.spaces),
        started=started("gather_histories"),
    output:
        histories=table("histories"),
    params:
        job=job("gather_histories"),
    log:
        LOGS / "histories.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --own {input.own:q} --corpus {input.corpus:q} --spaces {input.spaces:q}"
        " --histories {output.histories:q}"


rule scores:
    input:
        table("scores"),
        table("fidelity"),
        plan.measures,


# The archive is no output, because Snakemake would delete it before adding to it.
rule archive:
    input:
        scores=launch.archived,
        histories=table("histories"),
        measures=plan.measures,
        spaces=plan.spaces,
        started=started("archive"),
    params:
        job=job("archive"),
    log:
        LOGS / "archive.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --scores {input.scores:q} --histories {input.histories:q}"
        " --measures {input.measures:q} --spaces {input.spaces:q}"
