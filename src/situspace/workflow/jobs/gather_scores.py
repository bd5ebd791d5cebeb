"""This job joins all models' scores, whether they were trained here or archived."""

from pathlib import Path

import pandas as pd

from situspace.experiment.evaluation import Evaluation
from situspace.io.files import read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
from situspace.study.definition import StudyDefinition
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import ModelKey, Trial


def run(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    spaces: list[Path],
    sentences: Path,
    competitors: Path,
    scores: Path,
    stamp: Stamp,
) -> None:
    rows = {path.parent.name: read_table(path) for path in parts}
    if archived and (source := open_source_archive(study)):
        table, competing = read_table(sentences), read_table(competitors)
        vectors, data = [read_table(path) for path in spaces], DataChecksum(table)
        evaluations = [Evaluation(table, competing, Space(columns)) for columns in vectors]
        measured = source.rows("scores", [ModelKey.parse(name) for name in archived])
        for trial in (trial for trial in trials if trial.key in measured):
            if checksum := source.models[str(trial)].get("material"):
                data.require(trial, vectors[trial.space_index], checksum, "unset `archive`")
            completed = evaluations[trial.space_index].complete(
                measured[trial.key], trial.key.split, trial.unused(table)
            )
            rows[str(trial)] = trial.labelled(completed)
    stamp.write_table(scores, pd.concat(rows[str(t)].assign(space=t.space_index) for t in trials))
