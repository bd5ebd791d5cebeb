"""This job fits the contrasts between the items' conditions, or takes them from an archive."""

from pathlib import Path

import pandas as pd

from situspace.analysis.fit_files import tables_identity
from situspace.analysis.item_contrasts import item_contrasts
from situspace.analysis.r_bridge import r_versions
from situspace.io.files import read_table
from situspace.store.stamps import Stamp
from situspace.study.archives import archived_fit
from situspace.study.definition import StudyDefinition


def run(
    study: StudyDefinition,
    measures: Path,
    fit: Path,
    contrasts: Path,
    stamp: Stamp,
    versions: Path | None = None,
) -> None:
    rows = read_table(measures)
    identity = tables_identity("item_contrasts", [rows], study.state_measures)
    content = archived_fit(study, identity) or {
        "contrasts": item_contrasts(rows, study.state_measures).to_dict("list"),
        "versions": r_versions(),
    }
    stamp.write_json(fit, content | {"fit": identity})
    stamp.write_table(contrasts, pd.DataFrame(content["contrasts"]))
    if versions:
        stamp.write_json(versions, content["versions"])
