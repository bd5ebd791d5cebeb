"""This job joins all models' word-by-word measures, whether they were taken here or archived."""

import logging
from pathlib import Path

import pandas as pd

from situspace.analysis.item_warnings import item_warnings
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import open_source_archive
from situspace.study.definition import StudyDefinition
from situspace.training.trial import ModelKey, Trial

log = logging.getLogger(__name__)


def run(
    trials: list[Trial],
    study: StudyDefinition,
    archived: list[str],
    parts: list[Path],
    measures: Path,
    stamp: Stamp,
) -> None:
    rows = {ModelKey.parse(path.parent.name): read_table(path) for path in parts}
    if archived and (source := open_source_archive(study)):
        rows |= source.rows("measures", [ModelKey.parse(name) for name in archived])
    labelled = (trial.labelled(rows[trial.key]).assign(space=trial.space_index) for trial in trials)
    table = pd.concat(labelled, ignore_index=True)
    space = study.settings.space
    chosen = space.kind == "situations" and not (space.source or study.settings.release)
    for warning in item_warnings(table, space.units if chosen else None):
        log.warning("%s", warning)
    stamp.write_table(measures, table)
