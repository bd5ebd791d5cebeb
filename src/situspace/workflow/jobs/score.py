"""This job scores one trained model."""

from pathlib import Path

from situspace.experiment.evaluation import Evaluation
from situspace.io.files import read_metadata, read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.training.checkpoint import load_checkpoint
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import Trial


def run(
    trial: Trial,
    checkpoint: Path,
    history: Path,
    space: Path,
    sentences: Path,
    competitors: Path,
    scores: Path,
    stamp: Stamp,
) -> None:
    table, vectors = read_table(sentences), read_table(space)
    DataChecksum(table).require(
        trial, vectors, read_metadata(history)["material"], "repeat the command"
    )
    evaluation = Evaluation(table, read_table(competitors), Space(vectors))
    network = load_checkpoint(checkpoint, [trial.structure.module])
    rows = evaluation.score(network, trial.key.split, trial.unused(table))
    stamp.write_table(scores, trial.labelled(rows))
