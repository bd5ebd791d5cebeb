rule train:
    """Train one model, or resume it."""
    input:
        inputs("train {model}"),
    output:
        paths.trained("{model}"),
    log:
        LOGS / "train/{model}.log",
    wildcard_constraints:
        model=one_of(set(plan.to_train) - set(launch.stored)),
    benchmark:
        str(paths.run / "benchmarks" / "{model}.tsv")
    resources:
        mem_mb=needs.training_memory(plan),
        runtime=needs.training_minutes(plan),
        **needs.gpu_request(plan),
    shell:
        job("train {model}")


rule restore:
    """Copy a model that this run has trained before out of its store."""
    input:
        inputs("train {model}", only_start=True),
    output:
        paths.trained("{model}"),
    params:
        stored=lambda wildcards: str(paths.store / plan.trials[wildcards.model].identity),
    log:
        LOGS / "restore/{model}.log",
    wildcard_constraints:
        model=one_of(launch.stored),
    localrule: True
    shell:
        'for file in {output:q}; do cp {params.stored:q}/"$(basename "$file")" "$file"; done 2> {log:q}'


rule score:
    """Score one model on the evaluated sentences."""
    input:
        inputs("score {model}"),
    output:
        paths.model_table("{model}", "scores"),
    log:
        LOGS / "score/{model}.log",
    wildcard_constraints:
        model=wildcard_values("score"),
    priority: 1
    group:
        "score"
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    shell:
        job("score {model}")


# Convert and score the authors' checkpoints, with a rule for each architecture.
for step in (name for name in plan.steps if name.startswith("released ")):

    rule:
        name:
            re.sub(r"\W", "_", step)
        input:
            inputs(step),
        output:
            outputs(step),
        log:
            LOGS / f"{step.replace(' ', '_')}.log",
        resources:
            mem_mb=growing(2000),
            runtime=growing(10),
        shell:
            job(step)


rule gather_scores:
    """Join the scores of all the models, trained or archived."""
    input:
        inputs("gather_scores"),
    output:
        outputs("gather_scores"),
    log:
        LOGS / "scores.log",
    localrule: True
    shell:
        job("gather_scores")


rule histories:
    """Join their training histories."""
    input:
        inputs("histories"),
    output:
        outputs("histories"),
    log:
        LOGS / "histories.log",
    localrule: True
    shell:
        job("histories")


rule scores:
    input:
        target("scores"),


rule archive:
    """Add the study's models to its archive."""
    input:
        inputs("archive"),
    log:
        LOGS / "archive.log",
    localrule: True
    shell:
        job("archive")
