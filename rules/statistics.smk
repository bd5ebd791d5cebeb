from situspace.analysis.mixed_models import COLUMNS, PHASES


wildcard_constraints:
    group=one_of(plan.groups),
    phase=one_of(PHASES),


rule cell:
    input:
        table("scores"),
    output:
        plan.paths.cell("advantage", "{group}", "{phase}"),
    params:
        recipe=plan.cell_recipe,
        response="advantage",
    log:
        LOGS / "statistics" / "advantage_{group}_{phase}.log",
    group:
        "statistics"
    resources:
        mem_mb=sizes.growing(3000),
        runtime=sizes.cell_minutes(plan),
    shell:
        "{JOB} {log:q} cell {params.response} {wildcards.group:q} {wildcards.phase}"


use rule cell as shortfall_cell with:
    input:
        table("scores"),
        rules.cell.output,
    output:
        plan.paths.cell("shortfall", "{group}", "{phase}"),
    params:
        recipe=plan.cell_recipe,
        response="shortfall",
    log:
        LOGS / "statistics" / "shortfall_{group}_{phase}.log",


rule statistics:
    input:
        plan.cell_files("advantage"),
    output:
        [plan.paths.statistics(name) for name in COLUMNS],
    params:
        recipe=plan.recipe("statistics"),
        arguments=["advantage", *plan.groups],
    log:
        LOGS / "statistics" / "advantage.log",
    localrule: True
    shell:
        "{JOB} {log:q} statistics {params.arguments:q}"


use rule statistics as shortfall_statistics with:
    input:
        plan.cell_files("shortfall"),
    output:
        [plan.paths.statistics(name, "shortfall") for name in COLUMNS],
    params:
        recipe=plan.recipe("statistics"),
        arguments=["shortfall", *plan.groups],
    log:
        LOGS / "statistics" / "shortfall.log",
