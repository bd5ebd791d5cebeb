rule make_table:
    input:
        needs=ancient(lambda wildcards: launch.needs(wildcards.item)),
        started=started("report_item {item}"),
    output:
        files=reported("table", ".csv"),
        part=plan.paths.page_part("{item}"),
    params:
        job=job("report_item {item}"),
        caption=lambda wildcards: launch.report.items[wildcards.item].caption,
    log:
        LOGS / "report" / "{item}.log",
    wildcard_constraints:
        item=one_of(launch.report.names("table")),
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --needs {input.needs:q}"
        " --files {output.files:q} --part {output.part:q}"


rule make_figure:
    input:
        needs=ancient(lambda wildcards: launch.needs(wildcards.item)),
        started=started("report_item {item}"),
    output:
        files=reported("figure", ".png"),
        part=plan.paths.page_part("{item}"),
    params:
        job=job("report_item {item}"),
        caption=lambda wildcards: launch.report.items[wildcards.item].caption,
    log:
        LOGS / "report" / "{item}.log",
    wildcard_constraints:
        item=one_of(launch.report.names("figure")),
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --needs {input.needs:q}"
        " --files {output.files:q} --part {output.part:q}"


rule page:
    input:
        parts=ancient(launch.report.parts),
        images=ancient(launch.report.images),
        histories=ancient(table("histories")),
        started=started("page"),
    output:
        page=PAGE,
        part=plan.paths.page_part("index"),
    params:
        job=job("page"),
    log:
        LOGS / "report" / "page.log",
    localrule: True
    shell:
        "{params.job} --log {log:q}"
        " --parts {input.parts:q} --images {input.images:q} --histories {input.histories:q}"
        " --page {output.page:q} --part {output.part:q}"


# table_01, figure_25 and so on
for name in launch.report.items:

    rule:
        name:
            re.sub(r"\W", "_", name)
        input:
            lambda wildcards, name=name: launch.target(name),


rule targets:
    params:
        listing=lambda wildcards: launch.report.listing,
    localrule: True
    shell:
        "printf '%s\\n' {params.listing:q}"
