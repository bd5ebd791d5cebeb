MADE = stage["report"] / "report"  # which is copied to REPORT
PARTS = stage["report"] / "page"  # what the page needs to know of each item
SHOWN = [name for name, item in launch.items.items() if item.shown and not item.lacking]
EXPLORED = launch.explored_models(required=False)


rule make_table:
    """Make one table in each of its formats."""
    input:
        # Each item declares which of these it reads: SPACES, FITS, and the outputs of the rules
        # for sentences, audits, baselines, gathered tables, item contrasts and people's data.
        launch.item_inputs,
    output:
        PARTS / "{item}.json",
        report(str(MADE / "tables/{item}.csv"), **launch.report_details("Tables")),
        MADE / "tables/{item}.md",
        MADE / "tables/{item}.tex",
    log:
        LOGS / "report/{item}.log",
    wildcard_constraints:
        item="table_[^/]+",
    localrule: True
    params:
        caption=lambda wildcards: launch.items[wildcards.item].caption,
    shell:
        job("report.item {wildcards.item}")


use rule make_table as make_figure with:
    output:
        PARTS / "{item}.json",
        MADE / "figures/{item}.pdf",
        report(str(MADE / "figures/{item}.png"), **launch.report_details("Figures")),
    wildcard_constraints:
        item="figure_[^/]+",


MAKERS = {"table": rules.make_table, "figure": rules.make_figure}
ITEMS = {name: expand(MAKERS[it.kind].output, item=name) for name, it in launch.items.items()}


rule describe_methods:
    """Write a paragraph on what the run did, which names the analyses that gave a result."""
    input:
        SPACES,
        rules.corpus.output,
        rules.join_fits.output if settings.tested_splits else [],
        rules.item_contrasts.output if "table_contrasts" in SHOWN else [],
        rules.human_fits.output if "table_human_slopes" in SHOWN else [],
    output:
        PARTS / "methods.json",
        MADE / "methods.md",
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
        MADE / "explore.html",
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
        [ITEMS[name] for name in SHOWN],
        rules.describe_methods.output,
        rules.make_explorer.output if EXPLORED else [],
        rules.gather_histories.output,  # which warns of models that have not learnt
    output:
        MADE / "index.html",
    log:
        LOGS / "report/page.log",
    localrule: True
    shell:
        job("report.page")
