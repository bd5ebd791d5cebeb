"""Joins all models' histories, and records what trained each."""

import logging
from pathlib import Path

import pandas as pd

from situspace.analysis.convergence import convergence_warnings
from situspace.storage import read_metadata, read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import open_archive
from situspace.training.trial import ModelKey, Trial

log = logging.getLogger(__name__)
_PROVENANCE = ("code", "engine", "material")


def run(
    trials: list[Trial],
    archive: Path | None,
    archived: list[str],
    own: list[Path],
    histories: Path,
    stamp: Stamp,
) -> None:
    parts = {ModelKey.parse(path.parent.name): read_table(path) for path in own}
    facts = {path.parent.name: read_metadata(path) for path in own}
    if archive:
        source = open_archive(archive)
        parts |= source.rows("histories", [ModelKey.parse(name) for name in archived])
        facts |= {name: source.models[name] for name in archived}
    table = pd.concat(trial.labelled(parts[trial.key]) for trial in trials)
    for warning in convergence_warnings(table):
        log.warning("%s", warning)
    stamp.write_table(
        histories,
        table,
        models={name: {key: own.get(key) for key in _PROVENANCE} for name, own in facts.items()},
    )
