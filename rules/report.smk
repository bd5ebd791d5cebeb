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


rule methods:
    """Write a paragraph on what the run did."""
    input:
        inputs("methods"),
    output:
        outputs("methods"),
    log:
        LOGS / "report/methods.log",
    localrule: True
    shell:
        job("methods")


rule explore:
    """Write the page that shows what the networks believe."""
    input:
        inputs("explore"),
    output:
        paths.page_part("explore"),
        paths.explorer,
    log:
        LOGS / "report/explore.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("explore")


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
