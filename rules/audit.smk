rule leakage:
    input:
        corpus=ancient(table("corpus")),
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


rule novelty:
    input:
        leakage=ancient(table("leakage")),
        corpus=ancient(table("corpus")),
        spaces=ancient(plan.spaces),
        started=started("novelty"),
    output:
        novelty=table("novelty"),
    params:
        job=job("novelty"),
    log:
        LOGS / "novelty.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --leakage {input.leakage:q} --corpus {input.corpus:q} --spaces {input.spaces:q}"
        " --novelty {output.novelty:q}"


rule floors:
    input:
        spaces=ancient(plan.spaces),
        sentences=ancient(table("sentences")),
        competitors=ancient(table("competitors")),
        started=started("floors"),
    output:
        floors=table("floors"),
    params:
        job=job("floors"),
    log:
        LOGS / "floors.log",
    resources:
        mem_mb=sizes.growing(2000),
        runtime=sizes.growing(15 + len(plan.spaces) * len(plan.settings.splits)),
    shell:
        "{params.job} --log {log:q}"
        " --spaces {input.spaces:q} --sentences {input.sentences:q}"
        " --competitors {input.competitors:q}"
        " --floors {output.floors:q}"
