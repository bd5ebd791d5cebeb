rule space:
    input:
        samples=ancient(table("samples")),
        sentences=ancient([table("sentences")] if plan.settings.space.kind == "situations" else []),
        started=started("space {space}"),
    output:
        space=table("{space}"),
    params:
        job=job("space {space}"),
    log:
        LOGS / "{space}.log",
    wildcard_constraints:
        space=one_of(set(plan.identities.spaces) - set(plan.given_spaces)),
    group:
        "prepare"
    resources:
        mem_mb=sizes.sampling_memory(plan),
        runtime=sizes.growing(10),
    shell:
        "{params.job} --log {log:q}"
        " --samples {input.samples:q} --sentences {input.sentences:q}"
        " --space {output.space:q}"


rule given_space:
    input:
        started=started("given_space {space}"),
    output:
        space=table("{space}"),
    params:
        job=job("given_space {space}"),
    log:
        LOGS / "{space}.log",
    wildcard_constraints:
        space=one_of(plan.given_spaces),
    localrule: True
    shell:
        "{params.job} --log {log:q} --space {output.space:q}"


rule fidelity:
    input:
        situations=ancient(table("situations")),
        samples=ancient(table("samples")),
        sentences=ancient(table("sentences")),
        spaces=ancient(plan.spaces),
        started=started("fidelity"),
    output:
        fidelity=table("fidelity"),
    params:
        job=job("fidelity"),
    log:
        LOGS / "fidelity.log",
    group:
        "prepare"
    resources:
        mem_mb=sizes.sampling_memory(plan),
        runtime=sizes.growing(10),
    shell:
        "{params.job} --log {log:q}"
        " --situations {input.situations:q} --samples {input.samples:q}"
        " --sentences {input.sentences:q} --spaces {input.spaces:q}"
        " --fidelity {output.fidelity:q}"
