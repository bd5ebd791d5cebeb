# These lists have the readable names of the results, under RUN and REPORT.
readable, tested = launch.readable, bool(settings.tested_splits)
FIDELITY = readable(rules.compare_spaces.output)
MEASURES = readable(rules.gather_measures.output) if study.items else []
SCORES = readable(
    rules.constraints.output,
    rules.samples.output,
    rules.corpus.output,
    rules.competitors.output,
    SPACES,
    plan.embeddings.values(),
    rules.left_out.output if tested else [],
    rules.gather_histories.output,
    rules.gather_scores.output,
)
STATISTICS = readable(
    rules.join_fits.output if tested else [],
    rules.join_shortfall_fits.output if tested and "shortfall" in FITS else [],
)
readable(*FITS.values(), rules.leakage.output, rules.novelty.output, rules.floors.output)
readable(rules.item_contrasts.output, rules.human_means.output, rules.human_fits.output)
readable([rules.describe_methods.output.text], rules.make_explorer.output, rules.make_page.output)
for name, item in ITEMS.items():
    readable(stage[name] / "report" / file.relative_to(REPORT) for file in launch.item_files(name))


rule start:
    """Record the settings in config.yaml and run.json, and delete the results of other settings."""
    input:
        lambda wildcards: launch.settings_notice(STAGES / "started"),
    output:
        touch(STAGES / "started"),
    log:
        LOGS / "start.log",
    localrule: True
    shell:
        job("copying.start")


rule copy_result:
    """Copy a result to its readable name."""
    input:
        lambda wildcards: launch.originals([RUN / wildcards.file]),
    output:
        RUN / "{file}",
    log:
        LOGS / "copies/{file}.log",
    wildcard_constraints:
        file=launch.one_of(it.relative_to(RUN) for it in plan.results if RUN in it.parents),
    localrule: True
    shell:
        job("copying.results")


use rule copy_result as copy_page with:
    input:
        lambda wildcards: launch.originals([REPORT / wildcards.file]),
    output:
        REPORT / "{file}",
    wildcard_constraints:
        file=launch.one_of(["index.html", "explore.html", "methods.md"]),


for kind, shown in {"table": ".csv", "figure": ".png"}.items():

    rule:
        name:
            f"copy_{kind}"
        input:
            lambda wildcards: launch.originals(launch.item_files(wildcards.item)),
        output:
            [
                report(str(file), **launch.report_details(kind)) if file.suffix == shown else file
                for file in study.paths.item_files(kind, "{item}")
            ],
        log:
            LOGS / "copies/{item}.log",
        wildcard_constraints:
            item=launch.one_of(name for name in launch.items if name.startswith(kind)),
        localrule: True
        params:
            caption=lambda wildcards: launch.items[wildcards.item].caption,
        shell:
            job("copying.results")


rule copy_model:
    """Copy one model that is wanted by name. Only that model is trained for it."""
    input:
        lambda wildcards: launch.model_originals(wildcards.model),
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


rule copy_models:
    """Copy all the models to RUN / "models", in one job."""
    input:
        CHECKPOINTS,
        MODEL_SCORES,
        lambda wildcards: launch.models_notice(stage["scores"] / "copied"),
    output:
        touch(stage["scores"] / "copied"),
    log:
        LOGS / "copies/models.log",
    localrule: True
    shell:
        job("copying.models")
