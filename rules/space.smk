# For each of the study's spaces, this has the output of `space` or else that of `given_space`.
SPACES = plan.spaces


rule space:
    """Build a vector for each atom from the samples, as chosen situations or as a SOM's weights."""
    input:
        rules.samples.output,
        rules.competitors.output.sentences,
    output:
        STAGES / "space/{identity}/{space}.parquet",
    log:
        LOGS / "space/{space}.{identity}.log",
    group:
        "prepare"
    resources:
        mem_mb=sampling_memory(plan),
        runtime=growing(10),
    shell:
        job("world.space")


rule given_space:
    """Take the vectors from an archive, the authors' release or a matrix."""
    input:
        lambda wildcards: launch.user_files("given_space"),
    output:
        STAGES / "given_space/{identity}/{space}.parquet",
    log:
        LOGS / "space/{space}.{identity}.log",
    localrule: True
    shell:
        job("world.given_space")
