ITEMS = {name: item for name, item in launch.items.items() if not item.lacking}
SHOWN = [name for name, item in ITEMS.items() if item.shown]
EXPLORED = launch.explored_models(required=False)


rule make_table:
    """Make one table in each of its formats, from the results that its maker asks for."""
    input:
        launch.item_inputs,
    output:
        STAGES / "table/{identity}/{item}.json",
        multiext(str(STAGES / "table/{identity}/report/tables/{item}"), ".csv", ".md", ".tex"),
    log:
        LOGS / "report/{item}.{identity}.log",
    localrule: True
    shell:
        job("report.item {wildcards.item}")


use rule make_table as make_figure with:
    output:
        STAGES / "figure/{identity}/{item}.json",
        multiext(str(STAGES / "figure/{identity}/report/figures/{item}"), ".pdf", ".png"),


rule describe_methods:
    """Write a paragraph on what the run did, which names the analyses that gave a result."""
    input:
        SPACES,
        rules.corpus.output,
        rules.join_fits.output if settings.tested_splits else [],
        rules.item_contrasts.output if "table_contrasts" in ITEMS else [],
        rules.human_fits.output if "table_human_slopes" in ITEMS else [],
    output:
        part=stage["methods"] / "methods.json",
        text=stage["methods"] / "report/methods.md",
    log:
        LOGS / "report/methods.log",
    localrule: True
    shell:
        job("report.paragraph")


rule make_explorer:
    """Write the page that shows what the networks believe."""
    input:
        expand(rules.train.output, batch=sorted({plan.batch_of[model] for model in EXPLORED})),
        lambda wildcards: launch.user_files(*launch.explored_models()),
        SPACES,
        rules.samples.output,
        rules.competitors.output,
    output:
        stage["explore"] / "report/explore.html",
    log:
        LOGS / "report/explore.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("explore.explorer")


rule make_page:
    """Put the study's answer, its warnings, the tables and the figures on one page."""
    input:
        [stage[name] / f"{name}.json" for name in SHOWN],
        [stage[name] / f"report/figures/{name}.png" for name in SHOWN if name.startswith("figure")],
        rules.describe_methods.output.part,
        rules.make_explorer.output if EXPLORED else [],
        rules.gather_histories.output,  # which warns of models that have not learnt
    output:
        stage["page"] / "report/index.html",
    log:
        LOGS / "report/page.log",
    localrule: True
    shell:
        job("report.page")
