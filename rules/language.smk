# Training reads the corpus alone, so a change to the competitors retrains nothing.
rule corpus:
    input:
        constraints=ancient(plan.paths.constraints),
        started=started("corpus"),
    output:
        corpus=table("corpus"),
    params:
        job=job("corpus"),
    log:
        LOGS / "corpus.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(10),
    shell:
        "{params.job} --log {log:q} --corpus {output.corpus:q}"


rule competitors:
    input:
        corpus=ancient(table("corpus")),
        started=started("competitors"),
    output:
        sentences=table("sentences"),
        competitors=table("competitors"),
    params:
        job=job("competitors"),
    log:
        LOGS / "competitors.log",
    priority: 2  # its faults should show before hours of training
    group:
        "prepare"
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(10),
    shell:
        "{params.job} --log {log:q}"
        " --corpus {input.corpus:q}"
        " --sentences {output.sentences:q} --competitors {output.competitors:q}"
