rule embed:
    """Embed the corpus with a pretrained model, once for all its readouts."""
    input:
        inputs("embed {model}"),
    output:
        paths.embeddings("{model}"),
    log:
        LOGS / "embed" / "{model}.log",
    wildcard_constraints:
        model=wildcard_values("embed"),
    resources:
        mem_mb=growing(8000),
        runtime=growing(60),
    shell:
        job("embed {model}")


# A job takes a batch of models. `train` also scores and measures them, and `score` also measures.
for stage in STAGES:
    resources = needs.of_batch(plan, stage)
    if "gpu_jobs" in resources:  # a cluster's scheduler hands out its own GPUs
        launch.snakemake.limit_locally("gpu_jobs", plan.settings.training.jobs_per_gpu)

    rule:
        name:
            stage
        input:
            inputs(f"{stage} {{batch}}"),
        output:
            temp(str(paths.marker(stage, "{batch}"))),
        log:
            LOGS / stage / "{batch}.log",
        priority: functools.partial(resources["runtime"], attempt=1)  # the longest go first
        params:
            stage=stage,  # a shell command is evaluated only when its job starts, after this loop
        resources:
            **resources,
        shell:
            job("{params.stage} {batch}")


rule model_file:
    """Wait for the batch that makes one model's file, if that file is wanted by name."""
    input:
        launch.model_file,
    output:
        paths.model("{model}") / "{file}",
    wildcard_constraints:
        model=one_of(plan.local_trials.keys() - plan.outside),
        file=one_of({path.name for name in plan.steps if name.split()[0] in STAGES for path in outputs(name)}),


# Score the authors' checkpoints, or outputs from elsewhere, with a rule for each architecture.
for step in (name for name in plan.steps if name.startswith(("released ", "outputs "))):

    rule:
        name:
            re.sub(r"\W", "_", step)
        input:
            inputs(step),
        output:
            outputs(step),
        log:
            LOGS / f"{step.replace(' ', '_')}.log",
        params:
            step=step,
        resources:
            mem_mb=growing(2000),
            runtime=growing(10),
        shell:
            job("{params.step}")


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
