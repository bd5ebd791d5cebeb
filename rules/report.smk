from situspace.workflow.report_plan import ReportPlan

contents = ReportPlan(plan)


rule make_table:
    input:
        contents.needs,
    output:
        contents.files("table", "{item}"),
    params:
        recipe=contents.recipe,
    log:
        LOGS / "report" / "{item}.log",
    wildcard_constraints:
        item=one_of(name for name in contents.items if name.startswith("table")),
    localrule: True
    shell:
        "{JOB} {log:q} report_item {wildcards.item:q}"


rule make_figure:
    input:
        contents.needs,
    output:
        contents.files("figure", "{item}"),
    params:
        recipe=contents.recipe,
    log:
        LOGS / "report" / "{item}.log",
    wildcard_constraints:
        item=one_of(name for name in contents.items if name.startswith("figure")),
    localrule: True
    shell:
        "{JOB} {log:q} report_item {wildcards.item:q}"


rule page:
    input:
        [path for item in contents.available for path in contents.files(item.kind, item.name)],
    output:
        REPORT / "index.html",
    params:
        recipe=contents.page_recipe,
    log:
        LOGS / "report" / "page.log",
    localrule: True
    shell:
        "{JOB} {log:q} page"


# table_01, figure_25 and so on
for name in contents.items:

    rule:
        name:
            re.sub(r"\W", "_", name)
        input:
            lambda wildcards, name=name: contents.target(name),


rule targets:
    params:
        listing=lambda wildcards: contents.listing,
    localrule: True
    shell:
        "printf '%s\\n' {params.listing:q}"
