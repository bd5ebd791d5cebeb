"""These jobs score and measure trained models, and convert those of the 2026 paper's authors."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from situspace.analysis.learning import training_mcc
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.word_measures import measure_items
from situspace.io.files import read_metadata, read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.study.legacy.released_models import released_model
from situspace.training.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial


def _network(trial: Trial, checkpoint: Path, embeddings: Path | None) -> Checkpoint:
    network = load_checkpoint(checkpoint, [trial.structure.module]).found_at(trial.structure.model)
    return replace(network, embeddings=read_table(embeddings)) if embeddings else network


def score(
    trial: Trial,
    checkpoint: Path,
    history: Path,
    space: Path,
    sentences: Path,
    competitors: Path,
    scores: Path,
    stamp: Stamp,
    embeddings: Path | None = None,
) -> None:
    table, vectors = read_table(sentences), read_table(space)
    DataChecksum(table).require(
        trial, vectors, read_metadata(history)["material"], "repeat the command"
    )
    opened = Space(vectors)
    evaluation = Evaluation(table, read_table(competitors), opened, trial.key.split)
    network = _network(trial, checkpoint, embeddings)
    rows = evaluation.score(network, trial.unused(table))
    fitted = training_mcc(network, trial, table, opened) if opened.binary else None
    stamp.write_table(scores, trial.labelled(rows), training_mcc=fitted)


def measure(
    study: StudyDefinition,
    trial: Trial,
    checkpoint: Path,
    history: Path,
    space: Path,
    corpus: Path,
    measures: Path,
    stamp: Stamp,
    embeddings: Path | None = None,
) -> None:
    sentences, vectors = read_table(corpus), read_table(space)
    if material := read_metadata(history).get("material"):  # the authors' models have none
        DataChecksum(sentences).require(trial, vectors, material, "repeat the command")
    network = _network(trial, checkpoint, embeddings)
    rows = measure_items(study.items, network, Space(vectors), trial.trained_on(sentences))
    stamp.write_table(measures, rows)


def convert(
    trials: list[Trial],
    sources: list[tuple[Path, str, Path]],
    words: list[str],
    space: Path,
    sentences: Path,
    competitors: Path,
    checkpoints: list[Path],
    histories: list[Path],
    scores: list[Path],
    stamp: Stamp,
) -> None:
    tables = read_table(sentences), read_table(competitors), Space(read_table(space))
    evaluation = cache(partial(Evaluation, *tables))
    for index, trial in enumerate(trials):
        checkpoint, history = released_model(trial.structure, words, *sources[index])
        save_checkpoint(checkpoints[index], replace(checkpoint, identity=stamp.identity))
        stamp.write_table(histories[index], history, [checkpoints[index]])
        table = evaluation(trial.key.split).score(checkpoint)
        stamp.write_table(scores[index], trial.labelled(table))
