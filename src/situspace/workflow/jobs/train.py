"""These jobs put models into the store: trained here, or converted from the authors' release."""

import time
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from situspace.experiment.examples import Examples
from situspace.io.files import read_table
from situspace.store.stamps import Record, Stamp
from situspace.study.legacy.release import Release
from situspace.study.progress import record_progress
from situspace.training.checkpoint import save_checkpoint
from situspace.training.data_checksum import DataChecksum
from situspace.training.embedding import embed_corpus
from situspace.training.fit import fit, training_examples
from situspace.training.released_models import released_model
from situspace.training.resuming import StateFiles
from situspace.training.trial import Trial
from situspace.workflow.each_model import Work, for_each_model
from situspace.workflow.job import Job, log

_FILES = HISTORY, CHECKPOINT = ["history.parquet", "checkpoint.pt"]


def embed(job: Job) -> None:
    (file,), identity, reported = job.outputs, job.stamp.identity, 0.0
    trial = next(
        job.plan.trials[model] for model, own in job.plan.embeddings.items() if own == file
    )

    def report(done: int, texts: int) -> None:
        nonlocal reported
        if time.monotonic() > reported + 1:
            log.info("Progress: %d of %d texts with %s", done, texts, trial.structure.model)
            reported = time.monotonic()

    if not job.store.find(identity, [file]):
        table = embed_corpus(trial, job.read("corpus"), report)
        with job.store.adding(identity) as folder:
            job.stamp.write_table(folder / file.name, table)
    job.store.fetch(identity, [file])


def train(job: Job) -> None:
    plan, retrain, state = job.plan, job.settings.retrain, job.study.paths.state
    checksums = DataChecksum(corpus := job.read("corpus"))

    @lru_cache(maxsize=2)
    def examples_of(space: int, objective: str, targets_at: str) -> Examples:
        return training_examples(corpus, job.spaces[space], objective, targets_at)

    def work(trial: Trial) -> Work:
        name, space = str(trial), trial.space_index
        material = checksums.checksum(trial, job.vectors[space])
        examples = partial(examples_of, space, trial.objective, trial.regime.targets_at)
        job.store.adopt(trial.identity, job.study.paths.trained(name))

        def write(folder: Path, stamp: Stamp) -> None:
            seconds = job.settings.training_of(trial.key.architecture)["save_seconds"]
            report = partial(record_progress, state, trial)
            files = StateFiles(state, trial, material, plan.training_code, seconds, retrain, report)
            embedded = read_table(plan.embeddings[name]) if name in plan.embeddings else None
            situations = job.situations(trial)
            fitted = fit(trial, corpus, job.spaces[space], files, embedded, examples(), situations)
            save_checkpoint(folder / CHECKPOINT, fitted.checkpoint)
            facts: Record = {"code": files.code, "engine": files.engine, "material": material}
            facts |= {"commit": plan.versions["situspace"], "sweep": fitted.sweep}
            stamp.write_table(folder / HISTORY, fitted.history, [folder / CHECKPOINT], **facts)

        code = {"code": plan.training_code} if retrain else {}
        return Work({"material": material} | code, write, examples)

    for_each_model(job, "train", job.store, _FILES, work)


def convert(job: Job) -> None:
    release, words = Release(job.settings), job.study.references["release_words.txt"][1].split()

    def write(trial: Trial, folder: Path, stamp: Stamp) -> None:
        checkpoint, history = released_model(trial.structure, words, *release.sources(trial.key))
        save_checkpoint(folder / CHECKPOINT, replace(checkpoint, identity=stamp.identity))
        stamp.write_table(folder / HISTORY, history, [folder / CHECKPOINT])

    for_each_model(job, "train", job.store, _FILES, lambda trial: Work({}, partial(write, trial)))
