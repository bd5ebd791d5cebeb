from situspace.analysis.mixed_models import COLUMNS, modelled_phases

FIT = stage["statistics"] / "statistics/cells/{response}/{phase}/{group}.json"
FITS = {
    response: expand(FIT, response=response, phase=phases, group=study.groups)
    for response, phases in modelled_phases(study.headline).items()
}


rule mixed_model:
    """Fit one test group's scores in one phase with lme4, and compare the networks with emmeans."""
    input:
        rules.gather_scores.output,
        # The shortfall takes the formula that was selected for the advantage.
        branch(
            evaluate("{response} == 'shortfall'"),
            then=expand(FIT, response="advantage", allow_missing=True),
        ),
    output:
        FIT,
    log:
        LOGS / "statistics/{response}_{phase}_{group}.log",
    group:
        "statistics"
    resources:
        mem_mb=growing(3000),
        runtime=growing(10 + len(settings.models) / 4),
    shell:
        job("fits.mixed_model {wildcards.response} {wildcards.phase} {wildcards.group:q}")


rule join_fits:
    """Join the fits into the tables anova, pairwise, entity_effects, variances and selection."""
    input:
        FITS[study.headline],
    output:
        expand(stage["statistics"] / "statistics/{table}.parquet", table=COLUMNS),
        stage["statistics"] / "statistics/versions.json",
    log:
        LOGS / "statistics/joined.log",
    localrule: True
    shell:
        job("fits.statistics")


use rule join_fits as join_shortfall_fits with:
    input:
        FITS.get("shortfall", []),
    output:
        expand(stage["statistics"] / "statistics/shortfall_{table}.parquet", table=COLUMNS),
    log:
        LOGS / "statistics/shortfall.log",
