MEASURES = rules.gather_measures.output if study.items else []
# With fidelity.done, the spaces and the sentences can be read while the models are being trained.
SCORES = [STAGES / "fidelity.done", *rules.gather_scores.output, *MEASURES]
STATISTICS = [
    *rules.join_fits.output,
    *(rules.join_shortfall_fits.output if "shortfall" in FITS else []),
]
launch.targets = ITEMS | {
    "fidelity": rules.compare_spaces.output,
    "scores": SCORES,
    "methods": rules.describe_methods.output,
    "explore": rules.make_explorer.output,
}
launch.targets |= {"measures": MEASURES} if study.items else {}
launch.targets |= {"statistics": STATISTICS} if settings.tested_splits else {}

# Each of these names is a target. So is each table and figure: table_01, figure_summary and so on.
for name in launch.targets:

    rule:
        name:
            re.sub(r"\W", "_", name)
        input:
            STAGES / f"{name}.done",


launch.targets["all"] = [*SCORES, *launch.targets.get("statistics", []), *rules.make_page.output]


rule archive:
    """Add to the study's archive. That is no output, since Snakemake would first delete it."""
    input:
        launch.require_archive,
        SPACES,
        rules.gather_histories.output,
        rules.gather_scores.output,
        rules.gather_measures.output if study.items else [],
        rules.floors.output if settings.tested_splits else [],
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
