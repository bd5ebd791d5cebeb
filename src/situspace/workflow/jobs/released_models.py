"""This job converts and scores the authors' models of one architecture."""

from dataclasses import replace
from pathlib import Path

from situspace.experiment.evaluation import Evaluation
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.legacy.released_models import released_model
from situspace.training.checkpoint import save_checkpoint
from situspace.training.trial import Trial


def run(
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
    evaluation = Evaluation(
        read_table(sentences), read_table(competitors), Space(read_table(space))
    )
    for index, trial in enumerate(trials):
        checkpoint, history = released_model(trial.structure, words, *sources[index])
        save_checkpoint(checkpoints[index], replace(checkpoint, identity=stamp.identity))
        stamp.write_table(histories[index], history, [checkpoints[index]])
        table = evaluation.score(checkpoint, trial.key.split)
        stamp.write_table(scores[index], trial.labelled(table))
