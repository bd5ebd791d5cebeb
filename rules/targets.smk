TARGETS = {
    "fidelity": FIDELITY,
    "scores": [*FIDELITY, *SCORES, *MEASURES, *rules.copy_models.output],
    "methods": [REPORT / "methods.md"],
    "explore": [REPORT / "explore.html"],
}
TARGETS |= {"measures": MEASURES} if MEASURES else {}
TARGETS |= {"statistics": STATISTICS} if STATISTICS else {}
# Each table and figure is a target too: table_01, figure_summary and so on.
TARGETS |= {name: lambda wildcards, name=name: launch.item_files(name) for name in launch.items}

for name, files in TARGETS.items():

    rule:
        name:
            re.sub(r"\W", "_", name)
        input:
            rules.start.output,
            files,


rule archive:
    """Add to the study's archive. That is no output, since Snakemake would first delete it."""
    input:
        launch.require_archive,
        SPACES,
        rules.gather_histories.output,
        rules.gather_scores.output,
        rules.gather_measures.output if study.items else [],
        rules.floors.output if tested else [],
    log:
        LOGS / "archive.log",
    localrule: True
    shell:
        job("archive.archive")


LISTING = {
    "all": "The statistics, every table and figure, and index.html (the default)",
    "scores": "Train and score all models; needs no R",
    "measures": "Measure the study's items word by word; needs no R",
    "fidelity": "How faithful the spaces are to the world",
    "statistics": "The ANOVA, contrast and entity-effect tables as parquet",
    "methods": "A paragraph on the study's methods, in methods.md",
    "explore": "A page that shows what the networks believe, word by word; needs no R",
    "archive": "Add the models, baselines and finished fits to reports/<study>/archive/",
}
for name, item in launch.items.items():
    LISTING[name] = item.title + (f" (not in this study: {item.lacking})" if item.lacking else "")


rule targets:
    localrule: True
    params:
        lines=lambda wildcards: [f"{name:20} {title}" for name, title in LISTING.items()],
    shell:
        "printf '%s\\n' {params.lines:q}"
