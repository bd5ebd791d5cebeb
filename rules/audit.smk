rule left_out:
    """List the held-out sentences that get no score, each with the reason."""
    input:
        inputs("left_out"),
    output:
        outputs("left_out"),
    log:
        LOGS / "left_out.log",
    localrule: True
    shell:
        job("left_out")


rule leakage:
    """Find the held-out sentences whose meaning training already holds."""
    input:
        inputs("leakage"),
    output:
        outputs("leakage"),
    log:
        LOGS / "leakage.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("leakage")


rule novelty:
    """Find the held-out sentences whose vector training already holds."""
    input:
        inputs("novelty"),
    output:
        outputs("novelty"),
    log:
        LOGS / "novelty.log",
    localrule: True
    shell:
        job("novelty")


rule floors:
    """Train and score the baselines, which cannot see word order."""
    input:
        inputs("floors"),
    output:
        outputs("floors"),
    log:
        LOGS / "floors.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(15 + len(plan.spaces) * len(plan.settings.splits)),
    shell:
        job("floors")
