rule measure:
    input:
        checkpoint=ancient(MODEL / "checkpoint.pt"),
        history=ancient(MODEL / "history.parquet"),
        space=ancient(space_of),
        corpus=ancient(table("corpus")),
        started=started("measure {model}"),
    output:
        measures=MODEL / "measures.parquet",
    params:
        job=job("measure {model}"),
    log:
        LOGS / "measure" / "{model}.log",
    wildcard_constraints:
        model=one_of(plan.own_trials),
    priority: 1
    group:
        "score"
    resources:
        mem_mb=sizes.growing(1000),
        runtime=sizes.growing(5),
    shell:
        "{params.job} --log {log:q}"
        " --checkpoint {input.checkpoint:q} --history {input.history:q}"
        " --space {input.space:q} --corpus {input.corpus:q}"
        " --measures {output.measures:q}"


rule measures:
    input:
        own=ancient(plan.model_files("measures.parquet")),
        histories=ancient(table("histories")),  # it warns of models that have not learnt
        started=started("gather_measures"),
    output:
        measures=table("measures"),
    params:
        job=job("gather_measures"),
    log:
        LOGS / "measures.log",
    localrule: True
    shell:
        "{params.job} --log {log:q} --own {input.own:q} --measures {output.measures:q}"


rule item_contrasts:
    input:
        measures=ancient(table("measures")),
        started=started("item_contrasts"),
    output:
        contrasts=plan.paths.statistics("item_contrasts"),
        versions=plan.item_versions,
    params:
        job=job("item_contrasts"),
    log:
        LOGS / "statistics" / "item_contrasts.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(20),
    shell:
        "{params.job} --log {log:q}"
        " --measures {input.measures:q} --contrasts {output.contrasts:q}"
        " --versions {output.versions:q}"
