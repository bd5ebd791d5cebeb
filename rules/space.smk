rule space:
    """Build a vector for each atom from the samples."""
    input:
        inputs("space {space}"),
    output:
        paths.table("{space}"),
    log:
        LOGS / "{space}.log",
    wildcard_constraints:
        space=wildcard_values("space"),
    group:
        "prepare"
    resources:
        mem_mb=needs.sampling_memory(plan),
        runtime=growing(10),
    shell:
        job("space {space}")


rule given_space:
    """Take the vectors from an archive, the authors' release or a matrix."""
    input:
        inputs("given_space {space}"),
    output:
        paths.table("{space}"),
    log:
        LOGS / "{space}.log",
    wildcard_constraints:
        space=wildcard_values("given_space"),
    localrule: True
    shell:
        job("given_space {space}")


rule fidelity:
    """Compare the spaces with the world."""
    input:
        inputs("fidelity"),
    output:
        outputs("fidelity"),
    log:
        LOGS / "fidelity.log",
    group:
        "prepare"
    resources:
        mem_mb=needs.sampling_memory(plan),
        runtime=growing(10),
    shell:
        job("fidelity")
