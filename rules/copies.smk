# Each result above has a readable name: its path within its stage's folder, under RUN or REPORT.
launch.name_results(file for rule in workflow.rules for file in rule.output)
launch.name_results([*SPACES, *plan.embeddings.values(), *flatten(FITS.values())])
launch.name_results(
    file for name in ITEMS if not launch.items[name].lacking for file in ITEMS[name]
)


rule copy_result:
    """Copy a result that is wanted by its readable name, as a target or by a rule of your own."""
    input:
        lambda wildcards: launch.original(wildcards.file),
    output:
        "{file}",
    log:
        LOGS / "copies/{file}.log",
    wildcard_constraints:
        file=launch.one_of(plan.results),
    localrule: True
    shell:
        job("copying.result")


rule copy_model:
    """Copy a model that is wanted by its name. No other model is trained for it."""
    input:
        lambda wildcards: launch.model_original(wildcards.model),
    output:
        RUN / "models/{model}/checkpoint.pt",
        RUN / "models/{model}/history.parquet",
        RUN / "models/{model}/scores.parquet",
    log:
        LOGS / "copies/{model}.log",
    wildcard_constraints:
        model=launch.one_of(model for name in BATCHES for model in plan.batches[name]),
    localrule: True
    shell:
        job("copying.model {wildcards.model:q}")


rule copy_everything:
    """Copy all that has been made, in one job, once the results of a named target are there."""
    input:
        lambda wildcards: launch.target_inputs(wildcards.target, TARGETS[wildcards.target]),
    output:
        touch(STAGES / "{target}.done"),
    log:
        LOGS / "copies/{target}.log",
    priority: 1
    localrule: True
    shell:
        job("copying.everything")
