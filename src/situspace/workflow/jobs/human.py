"""These jobs average people's responses, and regress their trials on the measures."""

from pathlib import Path

import pandas as pd

from situspace.analysis.fit_files import tables_identity
from situspace.analysis.human_fits import Regressions
from situspace.analysis.r_bridge import r_versions
from situspace.experiment.human_data import read_human_data
from situspace.io.files import read_table, spreadsheet_safe, write_text
from situspace.store.stamps import Stamp
from situspace.study.archives import archived_fit
from situspace.study.definition import StudyDefinition


def average(study: StudyDefinition, human_means: Path, human_rows: Path, stamp: Stamp) -> None:
    """Write each response's `mean` for each value of the keys, and what each rule removed."""
    assert study.settings.human
    data = read_human_data(study.settings.human, study.items, [])  # the study has its notes
    keys = [*(data.keys[key] for key in data.keys), data.critical]
    grouped = data.responses.rename_axis(columns="response").groupby(keys, sort=False)
    means = grouped.mean().stack().to_frame("mean").assign(rows=grouped.count().stack())
    stamp.write_table(human_rows, data.counts)
    stamp.write_table(human_means, means.dropna().reset_index())


def regress(
    study: StudyDefinition,
    measures: Path,
    fit: Path,
    fits: Path,
    fitted: Path,
    trials: Path,
    script: Path,
    stamp: Stamp,
) -> None:
    human = study.settings.human
    assert human
    data, rows = read_human_data(human, study.items, []), read_table(measures)
    regressions = Regressions(data, human)
    options = human.model_dump(exclude={"file", "source"}), [*data.responses], study.state_measures
    identity = tables_identity("human_fits", [regressions.joined, rows], options)
    if content := archived_fit(study, identity):
        regressions.predictors(rows, study.state_measures)  # which joins them to the trials
    else:
        slopes, means = (t.to_dict("list") for t in regressions.fit(rows, study.state_measures))
        content = {"slopes": slopes, "means": means, "script": regressions.script()}
        content["versions"] = r_versions()
    joined = regressions.joined.reset_index(names="row")
    for name in joined.select_dtypes(exclude="number"):
        joined[name] = joined[name].astype("str").map(spreadsheet_safe)
    write_text(trials, joined.to_csv(index=False, lineterminator="\n"))
    write_text(script, content["script"])
    stamp.write_json(fit, content | {"fit": identity})
    stamp.write_table(fitted, pd.DataFrame(content["means"]))
    table = pd.DataFrame(content["slopes"])
    stamp.write_table(fits, table, [fitted, trials, script], versions=content["versions"])
