"""These jobs average people's responses, and regress their trials on the measures."""

from pathlib import Path

from situspace.analysis.human_fits import Regressions
from situspace.analysis.r_bridge import r_versions
from situspace.experiment.human_data import read_human_data
from situspace.io.files import read_table, write_text
from situspace.store.stamps import Stamp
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
    fits: Path,
    fitted: Path,
    trials: Path,
    script: Path,
    stamp: Stamp,
) -> None:
    human = study.settings.human
    assert human
    regressions = Regressions(read_human_data(human, study.items, []), human)
    table, means = regressions.fit(read_table(measures), study.state_measures)
    joined = regressions.joined.reset_index(names="row")
    for name in joined.select_dtypes(exclude="number"):  # a spreadsheet must see no formula
        joined[name] = joined[name].astype("str").str.replace(r"^([=+@-])", r"'\1", regex=True)
    write_text(trials, joined.to_csv(index=False, lineterminator="\n"))
    write_text(script, regressions.script())
    stamp.write_table(fitted, means)
    stamp.write_table(fits, table, [fitted, trials, script], versions=r_versions())
