rule make_table:
    """Make one table in each of its formats."""
    input:
        inputs("make_table {item}"),
    output:
        reported("table", ".csv"),
        paths.page_part("{item}"),
    params:
        caption=lambda wildcards: plan.items[wildcards.item].caption,
    log:
        LOGS / "report/{item}.log",
    wildcard_constraints:
        item=one_of(name for name in plan.items if name.startswith("table")),
    localrule: True
    shell:
        job("make_table {item}")


rule make_figure:
    """Make one figure in each of its formats."""
    input:
        inputs("make_figure {item}"),
    output:
        reported("figure", ".png"),
        paths.page_part("{item}"),
    params:
        caption=lambda wildcards: plan.items[wildcards.item].caption,
    log:
        LOGS / "report/{item}.log",
    wildcard_constraints:
        item=one_of(name for name in plan.items if name.startswith("figure")),
    localrule: True
    shell:
        job("make_figure {item}")


rule page:
    """Put the tables and figures on one page."""
    input:
        inputs("page"),
    output:
        outputs("page"),
    log:
        LOGS / "report/page.log",
    localrule: True
    shell:
        job("page")


# Each item is also a target: table_01, figure_25 and so on.
for name in plan.items:

    rule:
        name:
            re.sub(r"\W", "_", name)
        input:
            target(name),


rule targets:
    params:
        listing=lambda wildcards: plan.listing,
    localrule: True
    shell:
        "printf '%s\\n' {params.listing:q}"
