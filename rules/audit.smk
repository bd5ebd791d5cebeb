rule leakage:
    input:
        corpus=source(table("corpus")),
        started=started("leakage"),
    output:
        leakage=table("leakage"),
    params:
        job=job("leakage"),
    log:
        LOGS / "leakage.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(15),
    shell:
        "{params.job} --log {log:q} --corpus {input.corpus:q} --leakage {output.leakage:q}"


rule floors:
    input:
        spaces=source(plan.spaces),
        sentences=source(table("sentences")),
        competitors=source(table("competitors")),
        started=started("floors"),
    output:
        floors=table("floors"),
    params:
        job=job("floors"),
    log:
        LOGS / "floors.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(15),
    shell:
        "{params.job} --log {log:q}"
        " --spaces {input.spaces:q} --sentences {input.sentences:q}"
        " --competitors {input.competitors:q}"
        " --floors {output.floors:q}"
