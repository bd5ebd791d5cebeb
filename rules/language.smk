rule corpus:
    """Generate the sentences, with their logical forms and what each split holds out."""
    input:
        inputs("corpus"),
    output:
        outputs("corpus"),
    log:
        LOGS / "corpus.log",
    group:
        "prepare"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    shell:
        job("corpus")


rule competitors:
    """Choose the sentences to score, and find the atoms that each rules out."""
    input:
        inputs("competitors"),
    output:
        outputs("competitors"),
    log:
        LOGS / "competitors.log",
    priority: 2  # its faults should show before hours of training
    group:
        "prepare"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    shell:
        job("competitors")
