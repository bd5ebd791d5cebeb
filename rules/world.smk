rule start:
    """Record the settings, and clear away the results of other settings."""
    input:
        inputs("start"),
    output:
        outputs("start"),
    log:
        LOGS / "start.log",
    localrule: True
    shell:
        job("start")


rule constraints:
    """Ground the hard constraints, and write them as SMT-LIB."""
    input:
        inputs("constraints"),
    output:
        outputs("constraints"),
    log:
        LOGS / "constraints.log",
    group:
        "prepare"
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    shell:
        job("constraints")


rule samples:
    """Sample the world's situations by MCMC."""
    input:
        inputs("samples"),
    output:
        outputs("samples"),
    log:
        LOGS / "samples.log",
    group:
        "prepare"
    resources:
        mem_mb=needs.sampling_memory(plan),
        runtime=growing(20),
    shell:
        job("samples")
