"""This job fits the contrasts between the items' conditions."""

import logging
from pathlib import Path

from situspace.analysis.item_contrasts import item_contrasts, untested_warnings
from situspace.analysis.r_bridge import r_versions
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition

log = logging.getLogger(__name__)


def run(
    study: StudyDefinition,
    measures: Path,
    contrasts: Path,
    stamp: Stamp,
    versions: Path | None = None,
) -> None:
    table = item_contrasts(read_table(measures), study.state_measures)
    for warning in untested_warnings(table):
        log.warning("%s", warning)
    stamp.write_table(contrasts, table)
    if versions:
        stamp.write_json(versions, r_versions())
