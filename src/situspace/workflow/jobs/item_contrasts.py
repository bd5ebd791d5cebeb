"""This job fits the contrasts between the items' conditions."""

from pathlib import Path

from situspace.analysis.item_contrasts import item_contrasts
from situspace.analysis.r_bridge import r_versions
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition


def run(
    study: StudyDefinition,
    measures: Path,
    contrasts: Path,
    stamp: Stamp,
    versions: Path | None = None,
) -> None:
    stamp.write_table(contrasts, item_contrasts(read_table(measures), study.state_measures))
    if versions:
        stamp.write_json(versions, r_versions())
