rule corpus:
    """Generate the sentences of grammar.fcfg, with their forms and what tests.yaml holds out."""
    input:
        rules.constraints.output,
    output:
        stage["corpus"] / "corpus.parquet",
    log:
        LOGS / "corpus.log",
    group:
        "prepare"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    shell:
        job("language.corpus")


rule competitors:
    """Choose the sentences to score, and find the atoms that each rules out."""
    input:
        rules.corpus.output,
    output:
        sentences=stage["competitors"] / "sentences.parquet",
        competitors=stage["competitors"] / "competitors.parquet",
    log:
        LOGS / "competitors.log",
    group:
        "prepare"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    shell:
        job("language.competitors")
