"""This job measures one trained model on the items, word by word."""

from pathlib import Path

from situspace.experiment.word_measures import measure_items
from situspace.io.files import read_metadata, read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition
from situspace.training.checkpoint import load_checkpoint
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial


def run(
    study: StudyDefinition,
    trial: Trial,
    checkpoint: Path,
    history: Path,
    space: Path,
    corpus: Path,
    measures: Path,
    stamp: Stamp,
) -> None:
    sentences, vectors = read_table(corpus), read_table(space)
    if material := read_metadata(history).get("material"):  # the authors' models have none
        DataChecksum(sentences).require(trial, vectors, material, "repeat the command")
    network = load_checkpoint(checkpoint, [trial.structure.module])
    rows = measure_items(study.items, network, Space(vectors), trial.trained_on(sentences))
    stamp.write_table(measures, rows)
