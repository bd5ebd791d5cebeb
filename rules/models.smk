# A job takes a batch of models, and writes a folder for each. It skips those that the run has kept.
OUTSIDE = [name for name in plan.batches if plan.batch(name)[0].structure.outputs]
BATCHES = [name for name in plan.batches if name not in OUTSIDE]
SITUATIONS = rules.samples.output if settings.readers else []


rule embed:
    """Embed the corpus with a pretrained model, once for all its readouts."""
    input:
        rules.corpus.output,
    output:
        STAGES / "embed/{identity}/embeddings/{identity}.parquet",
    log:
        LOGS / "embed/{identity}.log",
    resources:
        mem_mb=growing(8000),
        runtime=growing(60),
    shell:
        job("train.embed")


rule score_outputs:
    """Score the outputs of a network that was trained elsewhere."""
    input:
        SPACES,
        rules.competitors.output,
        launch.network_files,
    output:
        directory(stage["score"] / "batches/{batch}"),
    log:
        LOGS / "score/{batch}.log",
    wildcard_constraints:
        batch=launch.one_of(OUTSIDE),
    resources:
        **of_batch(plan, trains=False),
    shell:
        job("scoring.score_outputs")


rule train:
    """Write each model's checkpoint.pt and history.parquet, or convert those of the authors."""
    input:
        SPACES,
        rules.corpus.output,
        SITUATIONS,
        launch.network_files,  # its embeddings, or a user's module
        # The faults and warnings of these should come before hours of training.
        rules.compare_spaces.output,
        rules.left_out.output if settings.tested_splits else [],
        expand(rules.score_outputs.output, batch=OUTSIDE),
    output:
        directory(stage["train"] / "batches/{batch}"),
    log:
        LOGS / "train/{batch}.log",
    resources:
        **of_batch(plan, trains=True),
    shell:
        job("train.convert" if settings.uses_released_models else "train.train")


if "gpu_jobs" in of_batch(plan, trains=True):
    launch.limit_locally("gpu_jobs", settings.training.jobs_per_gpu)


rule score:
    """Write each model's scores.parquet."""
    input:
        rules.train.output,
        SPACES,
        rules.competitors.output,
        SITUATIONS,
        launch.network_files,
    output:
        directory(stage["score"] / "batches/{batch}"),
    log:
        LOGS / "score/{batch}.log",
    resources:
        **of_batch(plan, trains=False),
    shell:
        job("scoring.score")


ruleorder: score_outputs > score


CHECKPOINTS = expand(rules.train.output, batch=BATCHES)
MODEL_SCORES = expand(rules.score.output, batch=BATCHES + OUTSIDE)


rule gather_histories:
    """Join the histories of all the models, and judge which of them have learnt."""
    input:
        CHECKPOINTS,
        MODEL_SCORES if study.headline == "mcc" else [],
        SPACES,
        rules.corpus.output,
    output:
        stage["histories"] / "histories.parquet",
    log:
        LOGS / "histories.log",
    localrule: True
    shell:
        job("gather.histories")


rule gather_scores:
    """Join the scores of all the models, whether trained here or archived."""
    input:
        MODEL_SCORES,
        SPACES,
        rules.competitors.output,
        rules.gather_histories.output,  # which warns of models that have not learnt
    output:
        stage["scores"] / "scores.parquet",
    log:
        LOGS / "scores.log",
    localrule: True
    shell:
        job("gather.scores")
