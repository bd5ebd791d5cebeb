rule measure:
    """Write each model's measures.parquet, with a row for each word of the study's items."""
    input:
        rules.train.output,
        SPACES,
        rules.corpus.output,
        launch.network_files,
    output:
        directory(stage["measure"] / "batches/{batch}"),
    log:
        LOGS / "measure/{batch}.log",
    resources:
        **of_batch(plan, trains=False),
    shell:
        job("scoring.measure")


rule gather_measures:
    """Join the measures of all the models, and add those that follow from the world itself."""
    input:
        expand(rules.measure.output, batch=BATCHES),
        SPACES,
        rules.samples.output,
        rules.corpus.output,
        rules.gather_histories.output,
    output:
        stage["measures"] / "measures.parquet",
    log:
        LOGS / "measures.log",
    localrule: True
    shell:
        job("gather.measures")


rule item_contrasts:
    """Test each pair of conditions in R."""
    input:
        rules.gather_measures.output,
    output:
        stage["item_contrasts"] / "statistics/item_contrasts.json",
        stage["item_contrasts"] / "statistics/item_contrasts.parquet",
        [] if settings.tested_splits else stage["item_contrasts"] / "statistics/versions.json",
    log:
        LOGS / "statistics/item_contrasts.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    shell:
        job("fits.contrasts")


rule human_means:
    """Average people's responses."""
    input:
        lambda wildcards: launch.user_files("people"),
    output:
        stage["human_means"] / "human_means.parquet",
        stage["human_means"] / "human_rows.parquet",
    log:
        LOGS / "human_means.log",
    localrule: True
    shell:
        job("people.human_means")


rule human_fits:
    """Regress people's trials on each measure, in R."""
    input:
        rules.gather_measures.output,
        lambda wildcards: launch.user_files("people"),
    output:
        expand(stage["human_fits"] / "statistics/human_fits.{end}", end=["json", "parquet", "R"]),
        stage["human_fits"] / "statistics/human_fitted.parquet",
        stage["human_fits"] / "statistics/human_trials.csv",
    log:
        LOGS / "statistics/human_fits.log",
    resources:
        mem_mb=growing(6000),
        runtime=growing(120),
    shell:
        job("people.human_fits")
