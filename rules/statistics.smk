from situspace.analysis.mixed_models import PHASES


rule cell:
    """Fit the mixed model of the headline score, for one test group and phase."""
    input:
        inputs("cell {phase} {group}"),
    output:
        paths.fit(plan.study.headline, "{group}", "{phase}"),
    log:
        LOGS / "statistics/{group}_{phase}.log",
    wildcard_constraints:
        group=wildcard_values("cell"),
        phase=one_of(PHASES),
    group:
        "statistics"
    resources:
        mem_mb=growing(3000),
        runtime=needs.mixed_model_minutes(plan),
    shell:
        job("cell {phase} {group}")


rule statistics:
    """Join the mixed models of the headline score into the tables of tests and contrasts."""
    input:
        inputs("statistics"),
    output:
        outputs("statistics"),
    log:
        LOGS / "statistics/joined.log",
    localrule: True
    shell:
        job("statistics")
