"""These jobs average people's responses, and regress their trials on the measures."""

import logging
from pathlib import Path

from situspace.analysis.human_fits import regress_trials
from situspace.analysis.r_bridge import r_versions
from situspace.experiment.human_data import HumanData, is_critical, read_human_data
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.definition import StudyDefinition

log = logging.getLogger(__name__)


def _read(study: StudyDefinition) -> HumanData:
    assert study.settings.human
    return read_human_data(study.settings.human, study.items, [])  # the study has its notes


def average(study: StudyDefinition, human_means: Path, stamp: Stamp) -> None:
    """Write each response's `mean` for each value of the file's keys, with its number of `rows`."""
    data = _read(study)
    keys = [data.keys[key] for key in data.keys]
    grouped = data.responses.rename_axis(columns="response").groupby(keys, sort=False)
    means = grouped.mean().stack().to_frame("mean").assign(rows=grouped.count().stack())
    table = means.dropna().reset_index()
    stamp.write_table(human_means, table.assign(critical=is_critical(table, study.items)))


def regress(study: StudyDefinition, measures: Path, fits: Path, fitted: Path, stamp: Stamp) -> None:
    assert study.settings.human
    wanted = study.settings.human.measures
    table, means = regress_trials(_read(study), read_table(measures), study.state_measures, wanted)
    if (table["reason"] != "").all():
        log.warning("No regression of the trials: %s.", "; ".join(table["reason"].unique()))
    stamp.write_table(fitted, means)
    stamp.write_table(fits, table, [fitted], versions=r_versions())
