rule cell:
    input:
        scores=ancient(table("scores")),
        started=started("cell advantage {phase} {group}"),
    output:
        cell=plan.paths.cell("advantage", "{group}", "{phase}"),
    params:
        job=job("cell advantage {phase} {group}"),
    log:
        LOGS / "statistics" / "advantage_{group}_{phase}.log",
    wildcard_constraints:
        group=one_of(plan.groups),
        phase=one_of(PHASES),
    group:
        "statistics"
    resources:
        mem_mb=sizes.growing(3000),
        runtime=sizes.cell_minutes(plan),
    shell:
        "{params.job} --log {log:q} --scores {input.scores:q} --cell {output.cell:q}"


rule shortfall_cell:
    input:
        scores=ancient(table("scores")),
        like=ancient(plan.paths.cell("advantage", "{group}", "{phase}")),
        started=started("cell shortfall {phase} {group}"),
    output:
        cell=plan.paths.cell("shortfall", "{group}", "{phase}"),
    params:
        job=job("cell shortfall {phase} {group}"),
    log:
        LOGS / "statistics" / "shortfall_{group}_{phase}.log",
    wildcard_constraints:
        group=one_of(plan.groups),
        phase=one_of(PHASES),
    group:
        "statistics"
    resources:
        mem_mb=sizes.growing(3000),
        runtime=sizes.cell_minutes(plan),
    shell:
        "{params.job} --log {log:q}"
        " --scores {input.scores:q} --like {input.like:q}"
        " --cell {output.cell:q}"


rule statistics:
    input:
        cells=ancient(plan.cell_files("advantage")),
        started=started("statistics advantage"),
    output:
        tables=statistics_files("advantage"),
        versions=plan.paths.r_versions,
    params:
        job=job("statistics advantage"),
    log:
        LOGS / "statistics" / "advantage.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --cells {input.cells:q}"
        " --tables {output.tables:q} --versions {output.versions:q}"


rule shortfall_statistics:
    input:
        cells=ancient(plan.cell_files("shortfall")),
        started=started("statistics shortfall"),
    output:
        tables=statistics_files("shortfall"),
    params:
        job=job("statistics shortfall"),
    log:
        LOGS / "statistics" / "shortfall.log",
    localrule: True
    shell:
        "{params.job} --log {log:q} --cells {input.cells:q} --tables {output.tables:q}"
