"""This job trains one model into the store, and goes on from its saved state if it has one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from snakemake.benchmark import write_benchmark_records

from situspace.io.files import atomic, read_table
from situspace.store.artifacts import ArtifactStore
from situspace.store.stamps import Record, Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.progress import record_progress
from situspace.training.checkpoint import save_checkpoint
from situspace.training.fit import fit
from situspace.training.resuming import StateFiles
from situspace.training.trial import Trial
from situspace.workflow.training_data import TrainingData
from situspace.workflow.usage import measured


def run(
    study: StudyDefinition,
    record: Record,
    trial: Trial,
    corpus: Path,
    space: Path,
    checkpoint: Path,
    history: Path,
    forced: bool,
    stamp: Stamp,
    embeddings: Path | None = None,
    prepared: TrainingData | None = None,
) -> None:
    data = prepared or TrainingData(corpus, space)
    material, retrain = data.checksum(trial), study.settings.retrain
    store, state = ArtifactStore(study.paths.store), study.paths.state
    stored = store.find(stamp.identity, [history, checkpoint])
    if forced or stored.get("material") != material or (retrain and stored["code"] != stamp.code):
        report = partial(record_progress, state, trial)
        seconds = study.settings.training_of(trial.key.architecture)["save_seconds"]
        files = StateFiles(state, trial, material, stamp.code, seconds, retrain, report)
        with measured() as usage:
            embedded = read_table(embeddings) if embeddings else None
            fitted = fit(trial, data.corpus, data.space, files, embedded, data.examples(trial))
        with store.adding(stamp.identity) as folder:
            save_checkpoint(folder / checkpoint.name, fitted.checkpoint)
            replace(stamp, code=files.code).write_table(
                folder / history.name,
                fitted.history,
                [folder / checkpoint.name],
                sweep=fitted.sweep,
                engine=files.engine,
                material=material,
                commit=record["versions"]["situspace"],
            )
        with atomic(study.paths.run / "benchmarks" / f"{trial}.tsv") as scratch:
            write_benchmark_records([usage], str(scratch), extended_fmt=False)
    store.fetch(stamp.identity, [checkpoint, history])
