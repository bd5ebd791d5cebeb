STATED = bool(study.files.document("world.yaml").data.get("probabilities"))


rule compare_spaces:
    """Compare the spaces with the world, and with any probabilities that it states."""
    input:
        SPACES,
        rules.samples.output,
        rules.competitors.output.sentences,
    output:
        stage["fidelity"] / "fidelity.parquet",
        stage["fidelity"] / "probabilities.parquet" if STATED else [],
    log:
        LOGS / "fidelity.log",
    group:
        "prepare"
    resources:
        mem_mb=sampling_memory(plan),
        runtime=growing(10),
    shell:
        job("audits.fidelity")


rule left_out:
    """List the held-out sentences that get no score, each with the reason."""
    input:
        SPACES,
        rules.competitors.output,
    output:
        stage["left_out"] / "left_out.parquet",
    log:
        LOGS / "left_out.log",
    localrule: True
    shell:
        job("audits.left_out")


rule leakage:
    """Find the held-out sentences whose meaning training already holds."""
    input:
        rules.corpus.output,
    output:
        stage["leakage"] / "leakage.parquet",
    log:
        LOGS / "leakage.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("audits.leakage")


rule novelty:
    """Find the held-out sentences whose vector training already holds."""
    input:
        SPACES,
        rules.corpus.output,
        rules.leakage.output,
    output:
        stage["novelty"] / "novelty.parquet",
    log:
        LOGS / "novelty.log",
    localrule: True
    shell:
        job("audits.novelty")


rule floors:
    """Train and score the baselines, which cannot see word order."""
    input:
        SPACES,
        rules.competitors.output,
    output:
        stage["floors"] / "floors.parquet",
    log:
        LOGS / "floors.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15 + len(SPACES) * len(settings.splits)),
    shell:
        job("baselines.floors")
