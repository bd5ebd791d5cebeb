"""These jobs score and measure a batch of models, or score the outputs of models from elsewhere."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import pandas as pd

from situspace.analysis.learning import training_mcc
from situspace.analysis.outside_scores import Scorer
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.outputs import read_outputs
from situspace.experiment.tasks import Task
from situspace.experiment.word_measures import measure_items
from situspace.io.digests import file_checksum
from situspace.io.files import atomic_folder, read_metadata, read_table
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, Stamp
from situspace.training.checkpoint import Checkpoint, load_checkpoint
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial
from situspace.workflow.each_model import Work, for_each_model
from situspace.workflow.job import Job

Question = Callable[[Trial, Checkpoint], tuple[pd.DataFrame, Record]]  # a table and its metadata


def _ask_each_model(job: Job, stage: str, corpus: pd.DataFrame, question: Question) -> None:
    """Write each model's answer. It is kept beside the batches, which change with the study."""
    checkpoints, checksums = job.of_models("checkpoint.pt"), DataChecksum(corpus)

    def work(trial: Trial) -> Work:
        path, vectors = checkpoints[str(trial)], job.vectors[trial.space_index]
        # The authors' models have no checksum of their data.
        if material := read_metadata(path.with_name("history.parquet")).get("material"):
            checksums.require(
                trial, vectors, material, "repeat the command with `--forcerun train`"
            )
        weights: Record = {"weights": file_checksum(path)}

        def write(folder: Path, stamp: Stamp) -> None:
            network = load_checkpoint(path, [trial.structure.module]).found_at(
                trial.structure.model
            )
            if embeddings := job.plan.embeddings.get(str(trial)):
                network = replace(network, embeddings=read_table(embeddings))
            table, metadata = question(trial, network)
            stamp.write_table(folder / f"{stage}s.parquet", table, **weights, **metadata)

        return Work(weights, write, (lambda: job.spaces) if trial.structure.module else None)

    kept = ArtifactStore(job.plan.folders[stage] / "kept")
    for_each_model(job, stage, kept, [f"{stage}s.parquet"], work)


def score(job: Job) -> None:
    sentences, competitors = job.read("sentences"), job.read("competitors")
    evaluation_of = lru_cache(maxsize=2)(partial(Evaluation, sentences, competitors))

    def scores(trial: Trial, network: Checkpoint) -> tuple[pd.DataFrame, Record]:
        space = job.spaces[trial.space_index]
        evaluation = evaluation_of(space, trial.key.split)
        rows = evaluation.score(network, trial.unused(sentences), job.situations(trial))
        fitted = training_mcc(network, trial, sentences, space) if space.binary else None
        return trial.labelled(rows), {"training_mcc": fitted}

    _ask_each_model(job, "score", sentences, scores)


def measure(job: Job) -> None:
    corpus = job.read("corpus")

    def measures(trial: Trial, network: Checkpoint) -> tuple[pd.DataFrame, Record]:
        space = job.spaces[trial.space_index]
        return measure_items(job.study.items, network, space, trial.trained_on(corpus)), {}

    _ask_each_model(job, "measure", corpus, measures)


def score_outputs(job: Job) -> None:
    scorer, tables = Scorer(), (job.read("sentences"), job.read("competitors"))
    with atomic_folder(job.outputs[0]) as folder:
        for trial in job.plan.batch(job.outputs[0].name):
            (file,), space = job.plan.user_files[name := str(trial)], trial.space_index
            task = Task(*tables, job.spaces[space], trial.key.split, space, job.study.task_world)
            rows = scorer.score(read_outputs(Path(file)), task, whole=True)
            stamp = Stamp(job.plan.model_identity("score", name), job.warnings)
            stamp.write_table(folder / name / "scores.parquet", trial.labelled(rows))
