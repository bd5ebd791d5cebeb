"""This job scores the outputs of a network that was trained and run elsewhere."""

from pathlib import Path

from situspace.analysis.outside_scores import Scorer
from situspace.experiment.outputs import read_outputs
from situspace.experiment.tasks import Task
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.training.trial import Trial


def score(
    trials: list[Trial],
    files: list[Path],
    sentences: Path,
    competitors: Path,
    spaces: list[Path],
    scores: list[Path],
    stamp: Stamp,
) -> None:
    table, competitor_table = read_table(sentences), read_table(competitors)
    scorer, scored = Scorer(), []
    for trial, file in zip(trials, files, strict=True):
        space = Space(read_table(spaces[trial.space_index]))
        task = Task(table, competitor_table, space, trial.key.split, trial.space_index)
        rows = scorer.score(read_outputs(file), task, whole=True)
        scored.append(trial.labelled(rows))
    # Only now are all the warnings known, which the first file's stamp must hold.
    for path, rows in zip(scores, scored, strict=True):
        stamp.write_table(path, rows)
