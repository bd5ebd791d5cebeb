"""This job joins the histories, records what trained each model, and warns of failures to learn."""

import logging
from functools import cache
from pathlib import Path

import pandas as pd

from situspace.analysis.learning import learning_warnings, perfect_training_score
from situspace.io.files import read_metadata, read_table
from situspace.space.vectors import Space
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
from situspace.study.definition import StudyDefinition
from situspace.training.trial import ModelKey, Trial

log = logging.getLogger(__name__)
_PROVENANCE = ("code", "commit", "engine", "material")


def run(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    corpus: Path,
    spaces: list[Path],
    histories: Path,
    stamp: Stamp,
) -> None:
    rows = {ModelKey.parse(path.parent.name): read_table(path) for path in parts}
    facts = {path.parent.name: read_metadata(path) for path in parts}
    if archived and (source := open_source_archive(study)):
        rows |= source.rows("histories", [ModelKey.parse(name) for name in archived])
        facts |= {name: source.models[name] for name in archived}
    table = pd.concat(trial.labelled(rows[trial.key]) for trial in trials)
    sentences, opened = read_table(corpus), [Space(read_table(path)) for path in spaces]
    perfect = cache(lambda space, split: perfect_training_score(sentences, opened[space], split))
    perfect_scores = {trial.key: perfect(trial.space_index, trial.key.split) for trial in trials}
    for warning in learning_warnings(table, perfect_scores):
        log.warning("%s", warning)
    stamp.write_table(
        histories,
        table,
        models={
            name: {key: known.get(key) for key in _PROVENANCE} for name, known in facts.items()
        },
    )
