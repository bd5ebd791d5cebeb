"""Joins all models' word-by-word measures, whether they were taken here or archived."""

import logging
from pathlib import Path

import pandas as pd

from situspace.analysis.item_doubts import item_warnings
from situspace.storage import read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import open_archive
from situspace.training.trial import ModelKey, Trial

log = logging.getLogger(__name__)


def run(
    trials: list[Trial],
    archive: Path | None,
    archived: list[str],
    units: int | None,
    own: list[Path],
    measures: Path,
    stamp: Stamp,
) -> None:
    parts = {ModelKey.parse(path.parent.name): read_table(path) for path in own}
    if archive:
        parts |= open_archive(archive).rows("measures", [ModelKey.parse(name) for name in archived])
    labelled = (
        trial.labelled(parts[trial.key]).assign(space=trial.space_index) for trial in trials
    )
    table = pd.concat(labelled, ignore_index=True)
    for warning in item_warnings(table, units):
        log.warning("%s", warning)
    stamp.write_table(measures, table)
