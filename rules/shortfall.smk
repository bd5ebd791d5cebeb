rule shortfall_cell:
    """Fit the same formula to the shortfall."""
    input:
        inputs("shortfall_cell {phase} {group}"),
    output:
        paths.fit("shortfall", "{group}", "{phase}"),
    log:
        LOGS / "statistics/shortfall_{group}_{phase}.log",
    wildcard_constraints:
        group=wildcard_values("cell"),
        phase=one_of(PHASES),
    group:
        "statistics"
    resources:
        mem_mb=growing(3000),
        runtime=needs.mixed_model_minutes(plan),
    shell:
        job("shortfall_cell {phase} {group}")


rule shortfall_statistics:
    """Join the mixed models of the shortfall."""
    input:
        inputs("shortfall_statistics"),
    output:
        outputs("shortfall_statistics"),
    log:
        LOGS / "statistics/shortfall.log",
    localrule: True
    shell:
        job("shortfall_statistics")
