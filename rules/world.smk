rule constraints:
    """Ground the hard constraints of world.yaml, and check with Z3 that they can all hold."""
    output:
        stage["constraints"] / "world/constraints.smt2",
    log:
        LOGS / "constraints.log",
    group:
        "prepare"
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    shell:
        job("world.constraints")


rule samples:
    """Sample the world's situations, exactly or by MCMC."""
    input:
        rules.constraints.output,
        lambda wildcards: launch.user_files("samples"),
    output:
        stage["samples"] / "situations.parquet",
        stage["samples"] / "samples.parquet",
        stage["samples"] / "diagnostics.parquet",
    log:
        LOGS / "samples.log",
    group:
        "prepare"
    resources:
        mem_mb=sampling_memory(plan),
        runtime=growing(20),
    shell:
        job("world.samples")
