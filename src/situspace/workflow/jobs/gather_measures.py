"""Joins all models' word-by-word measures, whether they were taken here or archived."""

from pathlib import Path

import pandas as pd

from situspace.storage import read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import open_archive
from situspace.training.trial import ModelKey, Trial


def run(
    trials: list[Trial],
    archive: Path | None,
    archived: list[str],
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
    stamp.write_table(measures, pd.concat(labelled))
